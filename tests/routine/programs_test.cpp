// C and C++ as programs have it: structures, classes, several files, a set-up, and OpenMP.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "support/process.h"
#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Programs : public RoutineTest {
 protected:
  Finished audit_code(const std::string& name, const std::string& source,
                      const std::string& words) const {
    return audit_file(scratch_.write(name, source + "\n"), words);
  }

  /// The files come in this order.
  static Finished audit_files(const Words& files, const std::string& words) {
    return run_json("audit --cases 40 " + words, files);
  }

  static const Json& witness_of(const Finished& finished) {
    return finished.record.at("witnesses").at(0);
  }
  static double result_on(const Finished& finished, const std::string& target) {
    return std::bit_cast<double>(std::stoull(got(witness_of(finished), target), nullptr, 16));
  }
  static const Json& place_of_cause(const Finished& finished) {
    return witness_of(finished).at("explanations").at(0).at("place");
  }

  /// With these, a * b + c is 0 unless it is fused.
  static constexpr double a = 1.1;
  static constexpr double b = 1.3;
  static constexpr double c = -(a * b);

  static void expect_fusion(const Finished& finished) {
    ASSERT_EQ(verdict_of(finished), "rounding");
    EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
    EXPECT_EQ(result_on(finished, "gcc"), 0);
    EXPECT_EQ(result_on(finished, "gcc:fma"), std::fma(a, b, c));
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("as CUDA's compiler reads it")));
  }
};

TEST_F(Programs, CPassesStructuresByValueAndBehindPointers) {
  expect_fusion(audit_code("f.c", R"(typedef struct { int pad; double k; } Inner;
struct Table { Inner inner; const double* values; };
double f(struct Table t, const Inner* more, double m[][2]) {
  return t.inner.k * t.values[1] + (more->k + m[1][0]);
})",
                           fusing + fmt::format("--at t.inner.k={},t.values=[9,{}],more.k=0,"
                                                "more.pad=0,t.inner.pad=0,m=[9,9,{},9]",
                                                a, b, c)));
}

TEST_F(Programs, AMethodTakesItsObjectThoughBothArePrivate) {
  expect_fusion(audit_code("f.cpp", R"(#include <array>
#include <fstream>
#include <iostream>
using std::cout;
class Gas {
  double gamma;
  std::array<double, 2> offsets;
  double pressure(double e) const;
  void save() const;
};
double Gas::pressure(double e) const { return gamma * e + offsets[1]; }
void Gas::save() const { std::ofstream("gas") << gamma; })",
                           fusing + fmt::format("--function Gas::pressure --at this.gamma={},e={},"
                                                "this.offsets=[9,{}]",
                                                a, b, c)));
}

TEST_F(Programs, WhatAMethodChangesInItsObjectIsCompared) {
  const auto finished = audit_code(
      "f.cpp", "struct Body { double x, v; int unread; void move(double dt) { x += v * dt; } };",
      fusing + fmt::format("--function Body::move --at this.v={},dt={},this.x={}", a, b, c));
  expect_fusion(finished);
  EXPECT_THAT(finished.err, HasSubstr("this.x"));
}

TEST_F(Programs, ComplexNumbersRunAsEachLanguageHasThemAndNeverOnAGpu) {
  const auto point = fmt::format("--at z.re={},z.im=1,w.re={},w.im={}", a, b, -c);
  for (const auto& [name, source] :
       {std::pair{"f.c",
                  "#include <complex.h>\ndouble f(double complex z, complex double w) { return "
                  "creal(z * w); }"},
        {"f.cpp",
         "#include <complex>\ndouble f(const std::complex<double>& z, std::complex<double> w) { "
         "return std::real(z * w); }"}}) {
    expect_fusion(audit_code(name, source, fusing + point));
    EXPECT_TRUE(is_refused(audit_code(name, source, point), "does not have the complex numbers"));
  }
  const auto divided = audit_code("f.c",
                                  "#include <complex.h>\ndouble complex f(double complex z, double "
                                  "complex w) { return z / w; }",
                                  "-t gcc -t gcc:-fcx-limited-range --range 1:2");
  EXPECT_EQ(causes_in(divided.record), Names{"reassociation"});
}

TEST_F(Programs, EachFileIsCompiledApartAndHasItsOwnGlobals) {
  const Words files{
      scratch_.write("parts.c",
                     "static double offset;\ndouble product(double x, double y) { return x * y; }\n"
                     "double line(double x, double y) { return x * y + offset; }\n"),
      scratch_.write("top.c",
                     "double product(double, double), line(double, double);\n"
                     "double apart(double x, double y, double z) { return product(x, y) + z; }\n"
                     "double within(double x, double y) { return line(x, y); }\n")};
  EXPECT_EQ(verdict_of(audit_files(files, fusing + "--function apart")), "same-bits");
  const auto within = run_json(
      "audit" + fusing + fmt::format("--function within --at x={},y={},offset={}", a, b, c), files);
  expect_fusion(within);
  EXPECT_THAT(place_of_cause(within).at("file"), testing::EndsWith("parts.c"));
  EXPECT_EQ(place_of_cause(within).at("line"), 3);
  EXPECT_THAT(witness_of(within).at("replay"), HasSubstr("parts.c"));
  EXPECT_TRUE(is_refused(audit_files({files[1]}, fusing + "--function apart"),
                         "name the source, object or library that has it"));
}

TEST_F(Programs, AnObjectIsLinked) {
  const auto object = scratch_.path("half.o");
  ASSERT_EQ(run_to_completion({"gcc", "-c", "-o", object,
                               scratch_.write("half.c", "double half(double x) { return x / 2; }")},
                              std::chrono::seconds(60))
                .failure,
            "");
  const auto file = scratch_.write(
      "f.c",
      "double half(double);\ndouble f(double x, double y, double z) { return half(x) * y + z; }");
  const auto finished =
      run_json("audit" + fusing + fmt::format("--at x={},y={},z={}", 2 * a, b, c), {file, object});
  EXPECT_EQ(result_on(finished, "gcc:fma"), std::fma(a, b, c));
}

TEST_F(Programs, TheSetupGivesGlobalsAndTheirArraysTheirValues) {
  const std::string source = fmt::format(R"(#include <stdio.h>
#include <stdlib.h>
int n;
double *table, *inside;
void start(int* argc, char*** argv) {{
  n = 3;
  table = malloc(n * sizeof *table);
  sscanf("{} {}", "%lf %lf", &table[0], &table[2]);
  inside = table + 1;
}}
void fail(void) {{ puts("no input deck"); exit(3); }}
double f(double x) {{ return table[0] * x + table[n - 1]; }}
double beyond(double x) {{ return x * table[n]; }}
double shifted(double x) {{ return x * inside[0]; }}
double constant(void) {{ return table[0] * 2; }})",
                                         a, c);
  const auto with = [&](const std::string& words) {
    return audit_code("f.c", source, fusing + words);
  };
  expect_fusion(with(fmt::format("--function f --setup start --at x={}", b)));
  EXPECT_EQ(finding_of(with("--function beyond --setup start")).at("kind"), "out-of-bounds");
  EXPECT_THAT(summary_of(with("--function constant --setup start")), HasSubstr("of 1 run"));
  EXPECT_TRUE(is_refused(with("--function shifted --setup start"), "start of an allocation"));
  EXPECT_TRUE(is_refused(with("--function f --setup fail"), "no input deck"));
  EXPECT_TRUE(is_refused(with("--function f --setup absent"), "none of the files defines"));
}

TEST_F(Programs, AStaticTableInsideAFunctionIsFineAndStateThereIsRefused) {
  const auto source = fmt::format(R"(typedef struct {{ double x, y; }} Pair;
_Thread_local int unrelated;
double f(Pair p) {{ static double table[] = {{9, {}}}; return p.x * p.y + table[p.x > 0]; }}
double g(Pair p) {{ static int calls; ++calls; return p.x * p.y + 1; }})",
                                  c);
  expect_fusion(
      audit_code("f.c", source, fusing + fmt::format("--function f --at p.x={},p.y={}", a, b)));
  EXPECT_TRUE(is_refused(audit_code("f.c", source, fusing + "--function g"),
                         "calls is a static variable inside a function"));
}

TEST_F(Programs, AGlobalPointerIsAnArray) {
  expect_fusion(audit_code("f.c", "double* k;\ndouble f(double x) { return k[0] * x + k[1]; }",
                           fusing + fmt::format("--at x={},k=[{},{}]", b, a, c)));
}

TEST_F(Programs, AnArrayMayBeLongerThanTheSearchTakes) {
  const auto finished = audit_code(
      "f.c", "void f(float* y, int n) { for (int i = 0; i < n; ++i) y[i] = y[i] * 0.3f + 1; }",
      fusing + "--range n=50000 --length y=n");
  EXPECT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(finished.record.at("functions").at(0).at("parameters").at(0).at("length"), "50000");
}

TEST_F(Programs, CompileCommandsGiveTheMacrosAndATargetWithTheProjectsFlags) {
  std::filesystem::create_directory(scratch_.path("my headers"));
  scratch_.write("my headers/k.h", "#define OFFSET GIVEN\n");
  const auto file = scratch_.write("f.c",
                                   "#include \"k.h\"\ndouble f(double x, double y) { return x * y "
                                   "+ OFFSET * (sizeof NAME - 1); }\n");
  const auto entry = [&](const std::string& flags) {
    return Json{{"directory", scratch_.path("")},
                {"file", "f.c"},
                {"command", fmt::format(R"(gcc -I "my headers" -DNAME=\"a\" -DGIVEN={} {} -c f.c)",
                                        c, flags)}};
  };
  const auto with = [&](const Json& entries) {
    scratch_.write("compile_commands.json", entries.dump());
    return audit_file(file, fmt::format("-t gcc -t project --at x={},y={} --compile-commands {}", a,
                                        b, scratch_.path("")));
  };
  EXPECT_EQ(result_on(with(Json::array({entry("-O3 -mfma")})), "project"), std::fma(a, b, c));
  EXPECT_EQ(result_on(with(Json::array({entry("-mfma")})), "project"), 0);
  EXPECT_TRUE(is_refused(with(Json::array({entry("-O3"), entry("-O2")})), "more than one set"));
  EXPECT_TRUE(is_refused(with(Json::array()), "no entry for"));
}

std::string sum_with(const std::string& directive) {
  return "double f(const double* x, int n) {\n  double sum = 0;\n#pragma omp " + directive +
         "\n  for (int i = 0; i < n; ++i)\n    sum += x[i];\n  return sum * 0.5;\n}";
}

TEST_F(Programs, AnOpenMpReductionIsTheOrderOfASumWithItsLine) {
  for (const char* directive :
       {"parallel for reduction(+ : sum) num_threads(2)", "simd reduction(+ : sum)"}) {
    const auto finished = audit_code("f.c", sum_with(directive), "-t gcc -t gcc:-fopenmp");
    ASSERT_EQ(verdict_of(finished), "rounding");
    EXPECT_EQ(causes_in(finished.record), Names{"reassociation"});
    EXPECT_EQ(place_of_cause(finished).at("line"), 5);
    const auto& fix = finished.record.at("fixes").at(0);
    EXPECT_EQ(fix.at("changes").at(0).at("remove"), Json{"-fopenmp"});
    EXPECT_EQ(fix.at("identical_after"), fix.at("cases"));
  }
}

TEST_F(Programs, AReductionHasItsSpreadOverTheNumbersOfThreads) {
  // Only the parts in the middle keep their ones.
  const auto finished =
      audit_code("f.c", sum_with("parallel for reduction(+ : sum)"),
                 "-t gcc -t gcc:-fopenmp --at x=[1e16,1,1,1,1,1,1,1,1,1,1,-1e16],n=12");
  EXPECT_THAT(finished.err, HasSubstr("With 2 to 8 threads"));
}

TEST_F(Programs, TheUsualTargetsHonourOpenMpOnlyWhereTheFunctionHasIt) {
  const auto file =
      scratch_.write("f.c", sum_with("parallel for reduction(+ : sum) num_threads(2)") +
                                "\ndouble g(double x) { return x / 3; }\n");
  EXPECT_THAT(audit_files({file}, "--function f").err, HasSubstr("gcc:-fopenmp"));
  EXPECT_THAT(audit_files({file}, "--function g").err, testing::Not(HasSubstr("-fopenmp")));
}

TEST_F(Programs, AVariableThatOpenMpLeavesBehindIsNoRounding) {
  const auto finished = audit_code("f.c", sum_with("parallel for firstprivate(sum) num_threads(2)"),
                                   "-t gcc -t gcc:-fopenmp");
  EXPECT_EQ(verdict_of(finished), "undecided");
  EXPECT_EQ(finished.status, 1);
}

TEST_F(Programs, AVectorOrASpanHasItsValuesAndItsSize) {
  for (const char* type :
       {"const std::vector<double>&", "std::vector<double>", "std::span<double>"}) {
    const auto source = fmt::format(R"(#include <span>
#include <vector>
struct Weights {{ int first; std::vector<double> all; }};
double f({} x, const Weights& w) {{
  double sum = 0;
  for (double one : x) sum += one * w.all.back();
  return sum * x.size();
}})",
                                    type);
    const std::string targets = " -t gcc:-std=c++20 -t sm_90 ";
    const auto given = audit_code("f.cpp", source, targets + "--at x=[1,2,4],w.all=[9,10]");
    ASSERT_EQ(verdict_of(given), "same-bits") << type;
    EXPECT_EQ(result_on(given, "gcc:-std=c++20"), 210);
    EXPECT_EQ(verdict_of(audit_code("f.cpp", source, targets)), "rounding");
  }
}

TEST_F(Programs, AVectorThatIsAssignedIsComparedAndOneThatGrowsIsNoPass) {
  const auto with = [&](const char* statement) {
    return audit_code("f.cpp",
                      fmt::format(R"(#include <vector>
void f(const std::vector<double>& x, std::vector<double>& y) {{
  std::vector<double> z(x);
  z[0] = x[0] * x[1] + x[2];
  {};
}})",
                                  statement),
                      fusing);
  };
  EXPECT_EQ(verdict_of(with("y = z")), "rounding");
  EXPECT_EQ(with("y.push_back(z[0])").status, 2);
}

TEST_F(Programs, WhatCudasCompilerRefusesIsReadThroughGcc) {
  const std::string source = R"(#include <map>
#include <stdexcept>
#include <string>
#include <vector>
struct Gas {
  static double offset;
  virtual ~Gas() {}
  std::map<std::string, int> names;
  std::vector<double> table;
  double (*hook)(double);
  virtual double pressure(double x) const {
    if (table.empty()) throw std::runtime_error("no table");
    return *table.rbegin() * x + offset;
  }
};
double Gas::offset;)";
  const auto point =
      fmt::format("--function Gas::pressure --at this.table=[0,{}],x={},Gas::offset={}", a, b, c);
  expect_fusion(audit_code("f.cpp", source, fusing + point));
  EXPECT_TRUE(is_refused(audit_code("f.cpp", source, point), "sm_90"));
}

TEST_F(Programs, NeedNoCudaToolkit) {
  const Words without{"ULPSCOPE_NVCC=none", "ULPSCOPE_NVRTC=no-such-nvrtc"};
  const auto file = scratch_.write("f.c", R"(#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
static double offset;
struct Term { double* factor; double complex z; };
double scaled(double x);
double f(struct Term t) {
  double* const room = calloc(2, sizeof(double));
  room[1] = t.factor[0] * creal(t.z) + offset;
  const double result = scaled(room[1]);
  free(room);
  if (result > 9) fprintf(stderr, "%g", result);
  return result;
}
)");
  const auto other = scratch_.write("g.c", "double scaled(double x) { return -(-x); }\n");
  const auto finished =
      run_json(fmt::format("audit --function f {} --at t.factor=[{}],t.z.re={},t.z.im=0,offset={}",
                           fusing, a, b, c),
               {file, other}, without);
  expect_fusion(finished);
  EXPECT_EQ(place_of_cause(finished).at("line"), 9);
}

TEST_F(Programs, ThroughGccTheLibraryAndTheCompilersOwnBranchesAllowAPass) {
  const auto file = scratch_.write("f.c", R"(#include <math.h>
double f(double x, unsigned long n) {
  int power;
  double whole;
  const double fraction = frexp(x, &power);
  return fma(fraction, power, modf(x, &whole)) / (n + 1);
}
)");
  const Words without{"ULPSCOPE_NVCC=none", "ULPSCOPE_NVRTC=no-such-nvrtc"};
  EXPECT_EQ(audit_file(file, "--function f --against f -t gcc", without).status, 0);
  const auto given = audit_file(file, "--function f --against f -t gcc --at x=5.5,n=1", without);
  EXPECT_EQ(witness_of(given).at("exact"),
            fmt::format("{:#x}", std::bit_cast<std::uint64_t>((0.6875 * 3 + 0.5) / 2)));
}

TEST_F(Programs, AStaticVariableThatKeepsItsFirstArgumentIsNoPass) {
  const auto finished =
      audit_code("f.cpp",
                 "double f(double x) { static double first = x; return x * first; }\n"
                 "double g(double x) { return x * x; }",
                 "--function f --against g -t gcc");
  EXPECT_TRUE(is_refused(finished, "keeps the variable first"));
}

TEST_F(Programs, AHostHeaderKeepsNoFunctionFromAGpu) {
  SKIP_IF(missing_program("nvcc"));
  const auto finished = audit_code(
      "f.cpp", "#include <ctime>\ndouble f(double a, double b) { return a * b + 0.1; }", "");
  EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
}

TEST_F(Programs, AVectorThatIsReturnedHasItsValuesAndItsSize) {
  const std::string source = R"(#include <vector>
std::vector<double> f(double a, double b, double c) { return {1, a * b + c}; }
std::vector<double> g(double a, double b, double c) { return {1, a * b + c, 0}; })";
  expect_fusion(audit_code("f.cpp", source,
                           fusing + fmt::format("--function f --at a={},b={},c={}", a, b, c)));
  EXPECT_EQ(verdict_of(audit_code("f.cpp", source, "-t gcc --function f --against g")),
            "different-formula");
}

TEST_F(Programs, AnAlgorithmOfTheStandardLibraryIsFollowed) {
  const auto finished = audit_code("f.cpp", R"(#include <algorithm>
#include <vector>
double f(const std::vector<double>& x, double a) { return a * *std::upper_bound(x.begin(), x.end(), a); })",
                                   fusing + "--at x=[1,2,4,8],a=3");
  ASSERT_EQ(verdict_of(finished), "same-bits");
  EXPECT_EQ(witness_of(finished).at("exact"), "0x4028000000000000");  // 12
}

TEST_F(Programs, TwoGlobalsOfOneFileAreNeverTakenForOne) {
  EXPECT_TRUE(is_refused(
      audit_code(
          "f.cpp",
          "struct { double rho; } left, right;\ndouble f(double e) { return left.rho * e; }\n"
          "double g(double e) { return right.rho * e; }",
          "--function f --against g -t gcc"),
      "nothing of that name"));
}

TEST_F(Programs, WhatCannotBeTakenIsRefusedByItsName) {
  EXPECT_TRUE(is_refused(
      audit_code("f.cpp",
                 "struct C { double k; };\ndouble f(C c) { long double w = c.k; return w / 3; }",
                 ""),
      "does not have long double"));
  EXPECT_TRUE(is_refused(
      audit_code("f.cpp", "#include <vector>\ndouble f(std::vector<bool>& v) { return v[0]; }",
                 fusing),
      "a container other than"));
  EXPECT_TRUE(is_refused(
      audit_code("f.cpp", "struct S { virtual double g(); double f() { return g() * 3; } };",
                 fusing + "--function S::f"),
      "the virtual methods of this"));
}

}  // namespace
}  // namespace ulpscope::test
