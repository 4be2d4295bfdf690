#include "support/process.h"
#include "tests/audit/audit_harness.h"

// What audit learns from the compiler and from trial runs: outputs, lengths, and the code that ran.
namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class AuditSurvey : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_x86_feature("fma")); }

  /// None of this needs clang, so it is kept away.
  Finished run(const std::string& source, const std::string& words = "",
               const std::string& name = "f.c") const {
    const auto targets = words.find("-t ") == std::string::npos ? " -t gcc -t gcc:fma " : " ";
    return run_json("audit --cases 2000" + (targets + words), {scratch_.write(name, source + "\n")},
                    {"ULPSCOPE_CLANG=no-such-clang", "ULPSCOPE_NVRTC=no-such-nvrtc"});
  }

  static std::string differing_output(const Finished& finished) {
    return finished.status == 1 ? finished.record.at("witnesses").at(0).value("output", "")
                                : finished.err;
  }

  static const Json& parameter(const Finished& finished, const std::string& name) {
    return entry(finished.record.at("functions").at(0).at("parameters"), "name", name);
  }

  static const Json& left_out(const Finished& finished, const std::string& kind) {
    return entry(finished.record.at("functions").at(0).at("left_out"), "kind", kind);
  }

  Scratch scratch_;
};

TEST_F(AuditSurvey, ComparesAnOutputHoweverItIsWritten) {
  for (const auto& [body, output] : std::vector<std::pair<std::string, std::string>>{
           {"AT(0) = a * b + c;", "r"},
           {"*r++ = a; *r++ = a * b + c;", "r[1]"},
           {"both(a, b, c, r);", "r[1]"},
           {"*(float*)fixed = a * b + c;", "fixed"},
           {"total = a * b + c;", "total"},
           {"total += a * b;", "total"},
           {"state.cell[1].heat = a * b + c;", "state.cell.heat[1]"},
           {"*through = a * b + c;", "store[0]"}}) {
    const auto finished = run(
        "#define AT(i) (r[i])\nfloat total, store[2], *const through = store;\n"
        "static struct { int steps; struct { float heat; } cell[2]; } state = {3};\n"
        "static void both(float a, float b, float c, float* o) { o[0] = a; o[1] = a * b + c; }\n"
        "int f(float a, float b, float c, float* r, const float* fixed) { " +
        body + " return 0; }");
    EXPECT_EQ(differing_output(finished), output) << body;
  }
}

TEST_F(AuditSurvey, FindsTheFunctionsOfCpp) {
  const std::string source =
      "namespace space { thread_local double last; namespace {\n"
      "inline void f(const double& a, double b, double& sum) { auto& to = sum; to += a * b; }\n"
      "auto g(double a, double b) { last = a * b + 1; return 1; }\n"
      "float g(float a) { return a; } } }";
  EXPECT_EQ(differing_output(run(source, "--function f", "f.cpp")), "sum");
  EXPECT_EQ(differing_output(run(source, "--function g(double,double)", "f.cpp")), "space::last");
}

TEST_F(AuditSurvey, TellsWhatIsReadFromWhatIsWritten) {
  const auto finished = run("void f(float* x, float* y, float* z) { *y = *x * *x + 1; *z += *x; }");
  EXPECT_EQ(parameter(finished, "x").at("direction"), "in");
  EXPECT_EQ(parameter(finished, "y").at("direction"), "out");
  EXPECT_EQ(parameter(finished, "z").at("direction"), "in-out");
  EXPECT_FALSE(finished.record.at("witnesses").at(0).at("inputs").contains("y"));
}

TEST_F(AuditSurvey, AnArrayIsReadEvenIfOnlyItsDifferencesMatter) {
  const auto finished = run("void f(float* x) { x[0] = x[0] - x[1]; x[1] = 0; }");
  EXPECT_EQ(parameter(finished, "x").at("direction"), "in-out");
}

TEST_F(AuditSurvey, FindsEachArraysLength) {
  const auto finished =
      run("void f(int rows, int cols, const float* a, const float* x, float* y, const float* xyz, "
          "const float* w) {\n"
          "  for (int i = 0; i < rows; i++)\n"
          "    for (int j = 0; j < cols; j++) y[i] = a[i * cols + j] + x[j] + xyz[3 * i + 2] + "
          "w[4];\n}");
  ASSERT_EQ(finished.status, 0) << finished.err;
  for (const auto& [name, length] :
       {std::pair("a", "rows*cols"), {"x", "cols"}, {"y", "rows"}, {"xyz", "3*rows"}, {"w", "5"}}) {
    EXPECT_EQ(parameter(finished, name).at("length"), length);
  }
}

TEST_F(AuditSurvey, KeepsAnIndexInsideItsArrayOrSaysThatItCannot) {
  const auto indexed =
      run("static const float t[3] = {1, 2, 3};\nfloat f(int i, float x) { return t[i] + x; }");
  EXPECT_EQ(indexed.status, 0) << indexed.err;
  EXPECT_EQ(parameter(indexed, "i").at("range"), "0:2");
  EXPECT_TRUE(is_refused(run("float f(const float* x) { return x[0] + x[4]; }", "--length x=4"),
                         "to x[4]"));
  EXPECT_TRUE(is_refused(run("float f(const float* x) { return x[0] + x[-1]; }"), "to x[-1]"));
}

TEST_F(AuditSurvey, AGlobalThatIsStillZeroIsAnInputAndOneThatIsSetIsNot) {
  const std::string unset = "float k;\nfloat f(float x, float y) { return k * x + y; }";
  EXPECT_EQ(run(unset).status, 1);
  EXPECT_TRUE(is_refused(run(unset, "--at x=3,y=-0.3"), "the global k is still 0"));
  EXPECT_EQ(run(unset, "--at x=3,y=-0.3,k=0.1").status, 1);
  EXPECT_EQ(run("int cells;\nvoid f(double* u) { for (int i = 0; i < cells; i++) u[i] = 0.3 * u[i] "
                "+ 1; }")
                .status,
            1);

  const std::string set = "float k = 1;\nfloat f(float x, float y) { return k * x + y; }";
  EXPECT_EQ(run(set).status, 0);
  EXPECT_EQ(run(set, "--range k=0.1").status, 1);
}

TEST_F(AuditSurvey, DrawsTheIntegersThatLeadToTheRestOfTheArithmetic) {
  for (const std::string condition :
       {"n >= 64", "mode == MODE", "mode < 0", "n > 40 && mode > 100"}) {
    const auto finished =
        run("#define MODE 70000\nfloat f(const float* x, int n, int mode) {\n  float s = 0;\n"
            "  for (int i = 0; i < n; i++) s += x[i];\n  return " +
            condition + " ? x[0] * x[0] - s : s;\n}");
    EXPECT_EQ(finished.status, 1) << condition << finished.err;
  }
}

TEST_F(AuditSurvey, ArithmeticThatNeverRanIsNoPass) {
  const std::string source =
      "#include <stdlib.h>\nfloat f(float x, unsigned key) {\n  if (key > 1u << 31) abort();\n"
      "  if (key * 2654435761u == 12345)\n    return x * x - 1;\n  return x + 1;\n}";
  const auto finished = run(source);
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(left_out(finished, "unreached").at("place").at("line"), 5);
  EXPECT_THAT(left_out(finished, "unreached").at("text"), HasSubstr("--ignore-lines 5 "));
  EXPECT_EQ(run(source, "--ignore-lines 5").status, 0);
  EXPECT_TRUE(is_refused(run(source, "--ignore-lines five"), "write lines such as"));
}

TEST_F(AuditSurvey, FollowsTheLinesThatEachTargetCompiles) {
  const auto finished =
      run("float f(float x, unsigned key) {\n#ifdef __FMA__\n  if (key * 2654435761u == 12345) x = "
          "x * x - 1;\n"
          "#endif\n  return x;\n}");
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(left_out(finished, "unreached").at("place").at("line"), 3);
}

TEST_F(AuditSurvey, FollowsTheCodeOfClangAndOfArm) {
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_program("aarch64-linux-gnu-g++"));
  SKIP_IF(missing_program("qemu-aarch64"));
  const auto config =
      scratch_.write("a.toml",
                     "[targets.arm]\ncompiler = 'aarch64-linux-gnu-g++'\nrunner = 'qemu-aarch64'\n"
                     "environment = { QEMU_LD_PREFIX = '/usr/aarch64-linux-gnu' }\n");
  for (const std::string first : {"clang", "arm"}) {
    const auto finished =
        run("float f(const float* x, unsigned key) {\n  if (key * 2654435761u == 12345)\n    "
            "return x[0] / 3;\n"
            "  return x[1] + 1;\n}",
            "-t " + first + " -t gcc --config " + config);
    EXPECT_EQ(left_out(finished, "unreached").at("place").at("line"), 3) << first;
    EXPECT_EQ(parameter(finished, "x").at("length"), "2");
  }
}

TEST_F(AuditSurvey, APassNamesWhatTheUserLeftOut) {
  const auto finished =
      run("static float unused(float x) { return x; }\nfloat f(float x) {\n  if (x < 0)\n    "
          "return x * x - 1;\n  return x;\n}",
          "--range 1:2");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(left_out(finished, "outside-range").at("place").at("line"), 4);
  EXPECT_THAT(left_out(finished, "passed-over").at("text"), HasSubstr("unused"));
}

TEST_F(AuditSurvey, AGlobalThatCannotBeComparedIsNoPass) {
  const auto finished =
      run("#include <vector>\nstd::vector<float> kept(2);\nint f(float a) { kept[0] = a * a - 1; "
          "return 0; }",
          "", "f.cpp");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(left_out(finished, "not-compared").at("text"), HasSubstr("kept"));
}

TEST_F(AuditSurvey, AnEnumerationThatIsWrittenIsCompared) {
  const std::string side = "a * b - c * d > 0";
  const std::string head = "\nvoid f(double a, double b, double c, double d) { ";
  EXPECT_EQ(differing_output(run("enum { L, R } side;" + head + "side = " + side + " ? L : R; }")),
            "side");
  EXPECT_EQ(differing_output(run("enum class S : short { l, r }; struct { S s[2]; } all;" + head +
                                     "all.s[1] = " + side + " ? S::l : S::r; }",
                                 "", "f.cpp")),
            "all.s[1]");
}

TEST_F(AuditSurvey, TextPointersAndPrivateMembersAreNoPassUnlessNothingWritesThem) {
  const std::string head = "\nint f(double a) { const bool up = a * a - 1 > 0; ";
  for (const std::string& source :
       {"char kept[2];" + head + "kept[0] = up ? '+' : '-'; return 0; }",
        "const char* kept = \"\";" + head + "kept = up ? \"+\" : \"-\"; return 0; }",
        "class C { int n; public: void add(int k) { n += k; } } kept;" + head +
            "kept.add(up); return 0; }"}) {
    const auto finished = run(source, "--function f", "f.cpp");
    EXPECT_EQ(finished.status, 2) << source;
    EXPECT_THAT(left_out(finished, "not-compared").at("text"), HasSubstr("variable kept,"));
  }
  EXPECT_EQ(run("static char signs[] = \"+-\"; static const char* names[] = {\"up\", \"down\"};\n"
                "double f(double a) { return a + signs[a < 0] + names[a < 0][0]; }")
                .status,
            0);
}

TEST_F(AuditSurvey, AConstGlobalThatCanStillBeWrittenIsNoPass) {
  const std::string headers =
      "#include <map>\n#include <memory>\n#include <string>\n#include <vector>\n";
  for (const auto& [global, place] :
       {std::pair("const auto kept = std::make_unique<double[]>(1);", "kept[0]"),
        {"const std::vector<double*> kept{new double};", "*kept[0]"},
        {"const struct { mutable double e; } kept{0};", "kept.e"}}) {
    const auto finished =
        run(headers + global + "\nint f(double a) { " + place + " = a * a - 1; return 0; }",
            "--function f", "f.cpp");
    EXPECT_EQ(finished.status, 2) << global;
    EXPECT_THAT(left_out(finished, "not-compared").at("text"), HasSubstr("variable kept,"));
  }
  EXPECT_EQ(run(headers + "const std::map<std::string, std::vector<double>> table{{\"a\", {1}}};\n"
                          "double f(double a) { return a + table.begin()->second[0]; }",
                "--function f", "f.cpp")
                .status,
            0);
}

TEST_F(AuditSurvey, ManyValuesAreAlsoDrawnTameEnoughForAResult) {
  // GCC 13.3 does not fuse the sum of a loop without this parameter.
  const auto status_of = [&](const std::string& source, const std::string& words) {
    return audit(scratch_.write("f.c", source), words + " -t gcc -t",
                 {"gcc:-mfma --param=avoid-fma-max-bits=0"})
        .status;
  };
  EXPECT_EQ(
      status_of("#include <math.h>\ndouble f(const double* p) { double s = 0; for (int i = 0; i < "
                "64; i++) s -= p[i] * log(p[i]); return s; }",
                ""),
      1);
  const std::string cholesky = R"(#include <math.h>
double f(const double* a) {
  double l[12][12];
  for (int i = 0; i < 12; i++) for (int j = 0; j <= i; j++) {
    double s = a[12 * i + j];
    for (int k = 0; k < j; k++) s -= l[i][k] * l[j][k];
    l[i][j] = i == j ? sqrt(s) : s / l[j][j];
  }
  return l[11][11];
})";
  EXPECT_EQ(status_of(cholesky, "--range 0:1"), 1);
}

TEST_F(AuditSurvey, AnArrayThatOnlyTameValuesReachGetsItsLength) {
  const auto finished = run(R"(void f(const double* x, double* steps) {
  for (int i = 0; i < 40; i++) if (!(x[i] < x[i + 1])) return;
  for (int i = 0; i < 40; i++) steps[i] = 0.3 * x[i + 1] - x[i];
})",
                            "--length x=41");
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_EQ(parameter(finished, "steps").at("length"), "40");
}

TEST_F(AuditSurvey, ResultsThatAreAllNanAreNoPass) {
  const std::string source =
      "#include <math.h>\ndouble f(double x) { return sqrt(x - 5) * x + 1; }";
  const auto finished = run(source, "--range 0:1");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(left_out(finished, "not-compared").at("text"), HasSubstr("only NaN"));
  EXPECT_EQ(
      run("#include <math.h>\ndouble f(double* x) { return sqrt(*x - 5) * *x + 1; }", "--range 0:1")
          .status,
      2);
}

TEST_F(AuditSurvey, TheRangeOfAnArrayExcusesNoLine) {
  const auto finished =
      run("double f(const double* x) {\n  int n = 0; for (int i = 0; i < 40; i++) n += (x[i] > "
          "0.5) == i % 2;\n"
          "  if (n == 40 || x[0] > 2)\n    return x[1] + x[2];\n  return x[0];\n}",
          "--range x=0:1");
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(left_out(finished, "unreached").at("place").at("line"), 4);
}

TEST_F(AuditSurvey, TheUsersMacrosLeaveOurCallerAlone) {
  EXPECT_EQ(run("#define unused __attribute__((unused))\n#define value 1\n#define bits 2\n"
                "double f(double x, int k unused) { return x * x - value; }")
                .status,
            1);
}

TEST_F(AuditSurvey, AComplexProductThatNeverRanIsNoPass) {
  const auto finished =
      run("int squares = -1;\ndouble f(double a, double b) {\n"
          "  double _Complex z = __builtin_complex(a, b);\n  if (squares > 0)\n    z = z * z;\n"
          "  return __real__ z;\n}");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(left_out(finished, "unreached").at("text"), HasSubstr("line 5"));
}

TEST_F(AuditSurvey, AGlobalOfAnotherFileIsComparedLikeOneOfThisFile) {
  const auto other =
      scratch_.write("other.c", "double total, history[4], gain; const double table[] = {1, 2};\n");
  const auto object = other + ".o";
  ASSERT_EQ(run_to_completion({"gcc", "-c", "-fPIC", other, "-o", object}, std::chrono::minutes(1))
                .failure,
            "");
  const auto linked = [&](const std::string& source, const std::string& name = "f.c") {
    return run_json("audit --cases 2000",
                    {"-t", "gcc:-O2 " + object, "-t", "gcc:-O2 -mfma " + object,
                     scratch_.write(name, source + "\n")});
  };
  const std::string writes = "int f(double a) { total = a * a - 1; return 0; }";
  EXPECT_EQ(differing_output(linked("extern double total;\n" + writes)), "total");
  EXPECT_EQ(differing_output(linked("extern double total;\n" + writes, "f.cpp")), "total");
  EXPECT_EQ(linked("extern double gain;\ndouble f(double a) { return gain * a - 1; }").status, 1);

  for (const std::string hidden :
       {"int f(double a) { extern double total; total = a * a - 1; return 0; }",
        "extern double history[];\nint f(double a) { history[1] = a * a - 1; return 0; }"}) {
    const auto finished = linked(hidden);
    EXPECT_EQ(finished.status, 2) << hidden;
    EXPECT_THAT(left_out(finished, "not-compared").at("text"), HasSubstr("the variable "));
  }
  EXPECT_EQ(linked("#include <math.h>\nextern const double table[];\n"
                   "double f(double a) { double (*g)(double) = floor; return g(a) + table[1]; }",
                   "f.cpp")
                .status,
            0);
}

TEST_F(AuditSurvey, AStaticThatIsWrittenIsNoPassAndATableIs) {
  const auto written =
      run("double* total(void) { static double t; return &t; }\n"
          "int f(double a) { *total() = a * a - 1; return 0; }",
          "--function f");
  EXPECT_EQ(written.status, 2);
  EXPECT_THAT(left_out(written, "not-compared").at("text"), HasSubstr("variable t,"));
  EXPECT_EQ(run("double f(double a) { static double c[] = {1, 2}; return a + c[a > 0]; }").status,
            0);
}

TEST_F(AuditSurvey, AConstantThatTheFirstCallComputesHasRun) {
  const auto finished =
      run("double third(double x) { return x / 3; }\n"
          "double f(double a) {\n  static const double k = third(1);\n  return a * k;\n}",
          "--function f", "f.cpp");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(AuditSurvey, FollowsCodeThatCanThrow) {
  const auto finished =
      run("#include <vector>\ndouble f(double a) { std::vector<double> v(2, a); return v[1] + a; }",
          "", "f.cpp");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(AuditSurvey, TriesAPathThatOnlyChoosesAValue) {
  EXPECT_EQ(differing_output(run("double f(double x, double v, int way) {\n"
                                 "  double h = way < 0 ? -0.1 : 0.5;\n  return x + h * v;\n}",
                                 "--range 1:2")),
            "return");
}

TEST_F(AuditSurvey, TriesIntegersLargeEnoughForTheArithmeticToRound) {
  for (const std::string function :
       {"float f(unsigned rgba, float a) { return (rgba >> 24) * (1.0f / 255) + a; }",
        "double f(unsigned long r, double a) { return (r >> 56) * a + 0.1; }",
        "float f(float* x, int n) { float s = 0; for (int i = 0; i < n; i += 100) "
        "s = s * 0.9f + x[i]; return s; }"}) {
    EXPECT_EQ(differing_output(run(function)), "return") << function;
  }
}

TEST_F(AuditSurvey, LargeIntegersAreNegativeTooAndPassAnAssertionOnAnother) {
  for (const std::string function :
       {"float f(short raw, float a) { return (raw >> 15 & 3) * 0.1f + a; }",
        "float f(unsigned rgba, int bits, float a) { assert(bits >= 1 && bits <= 8); "
        "return (rgba >> 24) * 0.1f + a; }"}) {
    EXPECT_EQ(differing_output(run("#include <assert.h>\n" + function)), "return") << function;
  }
}

TEST_F(AuditSurvey, AnIntegerThatIsNeverPositiveIsNoLength) {
  const auto finished =
      run("float f(const float* v, int e) { return v[0] + v[2] + e; }", "--range e=-126:0");
  EXPECT_EQ(parameter(finished, "v").at("length"), "3");
}

TEST_F(AuditSurvey, GlobalsThatTheFirstCallSetsUpKeepThoseValues) {
  const auto with = [&](const std::string& later) {
    const std::string start =
        "static int ready; static double k;\n"
        "double f(double a, double b) { if (!ready) { ready = 1; k = 1; } ";
    return run(start + later + " return a * k + b; }").status;
  };
  EXPECT_EQ(with(""), 0);
  EXPECT_EQ(with("k += 1;"), 1);
}

TEST_F(AuditSurvey, ARangeOfLargeIntegersHoldsOddOnes) {
  EXPECT_EQ(differing_output(run("double f(long t, double a) { return (t & 1) * 3 * a + 0.1; }",
                                 "--range t=1700000000000000000:1800000000000000000")),
            "return");
}

TEST_F(AuditSurvey, LoopsRunLongEnoughForVectorCode) {
  SKIP_IF(missing_x86_feature("avx2"));
  SKIP_IF(missing_program("clang++"));
  const auto with = [&](const std::string& term, const std::string& flag) {
    return run_json("audit --cases 4000 --range 1:2 -t clang -t",
                    {"clang:-mavx2 " + flag,
                     scratch_.write("f.c",
                                    "float f(int n, const float* x, int step) {\n  float s = 0;\n"
                                    "  for (int i = 1; i < n; i++) s += " +
                                        term + ";\n  return s;\n}\n")});
  };
  EXPECT_EQ(with("x[i]", "-ffast-math").status, 1);
  EXPECT_EQ(with("x[i * step]", "-ffast-math").status, 1);
  const auto passed = with("x[i]", "-O3");
  EXPECT_EQ(passed.status, 0);
  EXPECT_THAT(
      entry(passed.record.at("functions").at(0).at("notes"), "kind", "larger-integers").at("text"),
      HasSubstr("n in 1:80"));
}

TEST_F(AuditSurvey, WhatIsPrintedIsNoPassUnlessItIsAnErrorMessage) {
  const auto with = [&](const std::string& statement, const std::string& words = "") {
    return run("#include <cstdio>\n#include <iostream>\nint f(float a) {\n" + statement +
                   ";\n  return 0;\n}",
               words, "f.cpp");
  };
  for (const auto* statement : {R"(std::printf("%a", a * a - 1))", "std::cout << a * a - 1"}) {
    const auto finished = with(statement);
    EXPECT_EQ(finished.status, 2) << statement;
    EXPECT_EQ(left_out(finished, "not-compared").at("place").at("line"), 4);
  }
  EXPECT_EQ(with("std::cout << a * a - 1", "--at a=0.1").status, 2);
  EXPECT_EQ(with("std::cout << a * a - 1", "--ignore-lines 4").status, 0);
  EXPECT_EQ(with(R"(if (a == 7) std::cerr << "a is " << a)").status, 0);
}

TEST_F(AuditSurvey, ALongDoubleKeepsAllOfItsBits) {
  const std::string source = "long double f(long double x) { return x / 10; }";
  const auto path = scratch_.path("bug.c");
  const auto finished =
      run(source, "-t gcc -t gcc:-freciprocal-math --at x=9 --reproducer " + path);
  ASSERT_EQ(finished.status, 1) << finished.err;
  // Nine tenths is 0.11100110011... in binary.
  const std::string nearest = "0x3ffee666666666666666";
  EXPECT_EQ(got(finished.record.at("witnesses").at(0), "gcc"), nearest);
  const auto program = scratch_.path("bug");
  ASSERT_EQ(run_to_completion({"gcc", path, "-o", program}, std::chrono::seconds(60)).failure, "");
  EXPECT_THAT(run_to_completion({program}, std::chrono::seconds(10)).output, HasSubstr(nearest));
  EXPECT_EQ(run(source, "-t gcc -t gcc:-freciprocal-math").status, 1);
}

TEST_F(AuditSurvey, BuildsWithOtherTypesAreNotCompared) {
  const std::string source = "#include <math.h>\nfloat_t f(float_t a) { return a * a; }";
  EXPECT_TRUE(is_refused(run(source, "-t gcc -t gcc:x87"), "where gcc compiles float f(float)"));
}

}  // namespace
}  // namespace ulpscope::test
