#include <fmt/core.h>

#include "src/commands/bisect/code/function_mixer.h"
#include "src/commands/bisect/code/plain_arithmetic.h"
#include "tests/bisect/project.h"
#include "tests/command_words.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const Words fast_math{"-t", "gcc", "-t", "gcc:-O3 -ffast-math"};

TEST_F(Bisect, FilesThatActOnlyTogetherAreFoundAndOneIsEnoughToFix) {
  write("main.c", main_with(R"(printf("%d\n", r != 0 && other(0.1 * count, 10, -1) != 0);)"));
  const auto finished = bisect();
  EXPECT_EQ(culprits(finished),
            (Names{"kern.c contraction kern:2", "other.c contraction other:1"}));
  EXPECT_EQ(finished.record["culprits"][0]["together_with"].size(), 1);
  EXPECT_EQ(finished.record["fixes"][0]["files"].size(), 1);
}

TEST_F(Bisect, FilesWhoseChangesCancelAreFound) {
  std::string calls;
  for (const std::string name : {"a", "b", "y", "z"}) {
    write(name + ".c", "double " + name + "(double a) { return a * 10 - 1; }\n");
    calls += fmt::format("double {0}(double); sum += {1} * {0}(0.1 * count);\n", name,
                         name == "z" ? -1 : 1);
  }
  write("main.c", main_with("double sum = 0;\n" + calls + R"(printf("%g\n", sum);)"));
  EXPECT_EQ(culprits(bisect(
                {"--build", "gcc -O2 a.c b.c kern.c main.c y.c z.c -o app", "--depth", "files"})),
            (Names{"a.c", "b.c", "y.c", "z.c"}));
}

TEST_F(Bisect, TheLargestEffectComesFirst) {
  write("main.c", main_with(R"(printf("%.17g %.17g\n", r + 1e-10, other(0.1 * count, 10, -1));)"));
  EXPECT_EQ(bisect({"--depth", "files"}).record["culprits"][0]["file"], "other.c");
}

TEST_F(Bisect, TheLinkAloneFlushes) {
  write("kern.c",
        "double kern(double a, double b, double c) { volatile double tiny = a * 1e-310; return "
        "tiny; }\n");
  for (const char* target : {"gcc:-ffast-math", "gcc:ftz"}) {
    EXPECT_EQ(culprits(bisect({"-t", "gcc", "-t", target})),
              Names{"(link) flushed-input flushed-result"});
  }
  write("kern.c",
        "volatile double tiny = 1e-310;\ndouble kern(double a, double b, double c) { return tiny * "
        "1e300; }\n");
  EXPECT_EQ(culprits(bisect(fast_math)), Names{"(link) flushed-input"});
}

TEST_F(Bisect, AnInlinedLineIsNamedButNotAnExactOneOrACallOfFma) {
  write("kern.c",
        "#include <math.h>\nstatic inline double inner(double a, double b, double c) {\n"
        "  return a * b + c;\n}\nvolatile double exact, asked;\n"
        "double kern(double a, double b, double c) {\n  exact = b * c + 4;\n"
        "  asked = fma(a, b + b, c + c);\n  return inner(a, b, c) + asked + exact * 0;\n}\n");
  const auto finished = bisect();
  ASSERT_EQ(culprits(finished), Names{"kern.c contraction inner:3"});
  const auto audit = run(arguments_in(finished.record["culprits"][0]["functions"][0]["audit"]));
  EXPECT_EQ(audit.status, 1) << audit.err;
  EXPECT_THAT(audit.out, HasSubstr("contraction"));
}

TEST_F(Bisect, AStaticFunctionIsNamedWhileStaticVariablesStayShared) {
  write("kern.c", R"(static double scale;
    static double third(double a) { return a / 10; }
    static int calls(void) { static int count; return ++count; }
    static void prepare(double b) { scale = b / 4; calls(); }
    double kern(double a, double b, double c) { prepare(b); return third(scale + 0.5) * calls(); })");
  for (const std::string compiler : {"gcc", "clang"}) {
    EXPECT_EQ(culprits(bisect({"-t", compiler, "-t", compiler + ":-freciprocal-math"})),
              Names{"kern.c reciprocal third"})
        << compiler;
  }
}

TEST_F(Bisect, TemplatesInHeadersAreNamedAndConstructorsRunOnce) {
  write("sum.h", "template <class T> struct Scaler { T by_ten(T x) const { return x / 10; } };\n");
  write("k.cpp", R"(#include <iostream>
    #include <vector>
    #include "sum.h"
    static std::vector<double> values = (std::cout << "made\n", std::vector<double>{3});
    int main() { std::cout.precision(17); std::cout << Scaler<double>().by_ten(values.at(0)); })");
  const auto finished =
      bisect({"--build", "g++ -O2 k.cpp -o app", "-t", "gcc", "-t", "gcc:-freciprocal-math"});
  EXPECT_EQ(culprits(finished), Names{"k.cpp reciprocal Scaler<double>::by_ten"});
  EXPECT_EQ(finished.record["culprits"][0]["functions"][0]["file"], "sum.h");
}

TEST_F(Bisect, VectorMathAndEstimatedDivisionsAreNamedForWhatTheyAre) {
  const std::string loop =
      "#include <math.h>\nfloat x[256], y[256];\nvoid fill(void) {\n"
      "  for (int i = 0; i < 256; ++i) {\n    y[i] = ";
  write("main.c",
        "#include <stdio.h>\nextern float x[], y[]; void fill(void);\nint main() {\n"
        "for (int i = 0; i < 256; ++i) x[i] = i + 1;\nfill();\n"
        "for (int i = 0; i < 256; ++i) printf(\"%.9g\\n\", y[i]); }\n");
  write("kern.c", loop + "sinf(x[i]);\n  }\n}\n");
  EXPECT_EQ(culprits(bisect(fast_math)), Names{"kern.c math-library fill:5"});
  write("kern.c", loop + "7 / x[i];\n  }\n}\n");
  EXPECT_EQ(culprits(bisect(fast_math)), Names{"kern.c approximation fill"});
}

TEST_F(Bisect, AComplexProductIsContractionEvenWhereTheUsualFlagLeavesItFused) {
  write("kern.c",
        "double x[4], y[2];\nvoid product(void) {\n"
        "  y[0] = x[0] * x[2] - x[1] * x[3]; y[1] = x[0] * x[3] + x[1] * x[2];\n}\n");
  write("main.c",
        "#include <stdio.h>\nextern double x[], y[]; void product(void);\nint main() {\n"
        "x[0] = x[1] = 0.1; x[2] = x[3] = 10; product(); printf(\"%g\\n\", y[0]); }\n");
  EXPECT_EQ(culprits(bisect({"-t", "gcc", "-t", "gcc:-O3 -mfma"})),
            Names{"kern.c contraction product:3"});
}

TEST_F(Bisect, AMaximumThatLetsANanThroughIsFiniteMath) {
  write("kern.c",
        "double kern(double a, double b, double c) { return a; }\n"
        "double largest(double a, double b) { return a < b ? b : a; }\n"
        "double smallest(double a, double b) { return b < a ? b : a; }\n");
  write("main.c",
        main_with(R"(double largest(double, double), smallest(double, double), x = atof("nan");
    printf("%g %g\n", largest(1, x), smallest(1, x));)"));
  EXPECT_EQ(culprits(bisect(fast_math)), Names{"kern.c finite-math largest smallest"});
}

TEST_F(Bisect, AnOverloadIsToldByItsLineAndTheCallerAnswersForTheStandardLibrary) {
  write("k.cpp", R"(#include <cmath>
    #include <cstdio>
    #include <cstdlib>
    float part(float x) { return x * 4; }
    double part(double x) { return x / 10; }
    int checked(double x) { return std::isnan(x); }
    int main(int n, char**) { printf("%g %.17g %d", part(1.f * n), part(3. * n), checked(atof("nan"))); })");
  const auto finished =
      bisect({"--build", "g++ -O2 k.cpp -o app", "-t", "gcc", "-t", "gcc:-ffast-math"});
  ASSERT_EQ(culprits(finished), Names{"k.cpp reciprocal finite-math part checked"});
  const auto& overload = finished.record["culprits"][0]["functions"][0];
  EXPECT_EQ(overload["line"], 5);
  EXPECT_FALSE(overload.contains("audit"));
}

TEST_F(Bisect, ACrashThatOnlyMixingCausesIsBlamedOnNoFile) {
  const std::string layout =
      "\n#ifdef __FMA__\n#define LAYOUT 1\n#else\n#define LAYOUT 0\n#endif\n";
  write("kern.c", fusing_source + layout + "int layout = LAYOUT;\n");
  write("main.c",
        layout +
            main_with(R"(extern int layout; if (layout != LAYOUT) abort(); printf("%g\n", r);)"));
  const auto finished = bisect();
  EXPECT_TRUE(is_refused(finished, "although neither build does"));
  EXPECT_TRUE(finished.record["culprits"].empty());
}

TEST_F(Bisect, AMacroOfFastMathIsADifferentSourceAndNoFreedomOfArithmetic) {
  write("kern.c",
        "double kern(double a, double b, double c) {\n#ifdef __FAST_MATH__\n  return a;\n#endif\n  "
        "return b;\n}\n");
  EXPECT_EQ(culprits(bisect(fast_math)), Names{"kern.c different-source kern"});
}

// The compiler's own code without contraction is the independent reference.
TEST_F(Bisect, EveryFormOfFusedInstructionIsUndoneToTheBitsOfUnfusedCode) {
  write("forms.c", R"(#include <stdio.h>
    #define LOOP(body) for (int i = 0; i < n; ++i) body; show();
    static T a[67], b[67], c[67], r[67];
    __attribute__((noinline)) void show(void) { for (int i = 0; i < 67; ++i) printf("%a\n", (double)r[i]); }
    int main(int count, char** words) {
      const int n = 66 + count;
      volatile T on_stack = 0.3;
      LOOP((a[i] = (T)(i % 9) / 7, b[i] = (T)3 / (i + 1), c[i] = (T)(i % 3 - 1) / 11))
      LOOP(r[i] = a[i] * b[i] + c[i]) LOOP(r[i] = a[i] * b[i] - c[i])
      LOOP(r[i] = c[i] - a[i] * b[i]) LOOP(r[i] = -(a[i] * b[i]) - c[i])
      LOOP(r[i] += a[i] * on_stack) LOOP(if (c[i] > 0) r[i] = a[i] * b[i] + r[i])
      for (int i = 0; i < 66; i += 2) { r[i] = a[i] * b[i] - c[i]; r[i + 1] = a[i + 1] * b[i + 1] + c[i + 1]; }
      show();
    })");
  for (const char* flags :
       {"-O2 -mfma", "-O3 -mfma", "-O3 -march=native -mprefer-vector-width=512"}) {
    for (const char* type : {"float", "double"}) {
      const auto compile = fmt::format("gcc {} -DT={} forms.c ", flags, type);
      const auto expected = by_hand(compile + "-O0 -ffp-contract=off && ./a.out");
      ASSERT_NE(by_hand(compile + "&& ./a.out"), expected);
      const bisect::Assembly assembly(by_hand(compile + "-S -o -"));
      std::set<std::size_t> fused;
      for (std::size_t index = 0; index < assembly.lines.size(); ++index) {
        if (bisect::is_fused(assembly.lines[index])) {
          fused.insert(index);
        }
      }
      write("plain.s", with_plain_arithmetic(assembly, fused));
      EXPECT_TRUE(by_hand("gcc plain.s && ./a.out") == expected) << compile;
    }
  }
}

constexpr const char* two_kernels = R"(
  __global__ void shift(float* x) { x[threadIdx.x] += 2; }
  __global__ void wave(float* x) { x[threadIdx.x] = sinf(x[threadIdx.x]); }
  void step(float* x) { shift<<<1, 32>>>(x); wave<<<1, 32>>>(x); })";

TEST_F(Bisect, MixedPtxAssemblesAndTakesOnlyTheKernelAskedFor) {
  SKIP_IF(missing_program("nvcc"));
  write("k.cu", two_kernels);
  const auto fast = by_hand("nvcc -ptx --use_fast_math k.cu && cat k.ptx");
  const auto usual = by_hand("nvcc -ptx k.cu && cat k.ptx");
  EXPECT_EQ(bisect::differing_in_ptx(fast, usual), (Names{"_Z4wavePf", "_Z5shiftPf"}));
  // The accurate sine needs a table that the fast build lacks.
  const auto mixed = bisect::mixed_ptx(fast, usual, {"_Z4wavePf"});
  EXPECT_EQ(bisect::differing_in_ptx(mixed, fast), Names{"_Z4wavePf"});
  EXPECT_EQ(bisect::differing_in_ptx(mixed, usual), Names{"_Z5shiftPf"});
  write("mixed.ptx", mixed);
  by_hand("nvcc -cubin mixed.ptx");
}

TEST_F(Bisect, OnAGpuTheKernelThatFastMathChangesIsFound) {
  SKIP_IF(missing_gpu());
  SKIP_IF(missing_program("nvcc"));
  write("k.cu", two_kernels);
  write("fill.cu",
        "__global__ void fill(float* x) { x[threadIdx.x] = threadIdx.x * 0.5f; }\n"
        "void start(float* x) { fill<<<1, 32>>>(x); }\n");
  write("m.cu", R"(#include <cstdio>
    void start(float*), step(float*);
    int main() { float* x; cudaMallocManaged(&x, 128); start(x); step(x); cudaDeviceSynchronize();
                 for (int i = 0; i < 32; ++i) printf("%.9g\n", x[i]); })");
  for (const std::string options : {"", "-rdc=true -arch=native "}) {
    const auto finished = bisect({"--build", "nvcc " + options + "m.cu fill.cu k.cu -o app", "-t",
                                  "cuda", "-t", "cuda:fast-math"});
    EXPECT_EQ(culprits(finished), Names{"k.cu approximation wave"});
    EXPECT_EQ(finished.record["culprits"][0]["flag"], "--use_fast_math");
    EXPECT_EQ(finished.record["fixes"].size(), 1);
  }
}

}  // namespace
}  // namespace ulpscope::test
