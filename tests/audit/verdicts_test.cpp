#include "tests/audit/audit_harness.h"

// What --max-ulp excuses, and what a time-out means.
namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class AuditVerdicts : public testing::Test {
 protected:
  Finished audit_source(const std::string& source, const std::string& options,
                        const std::string& file = "f.c") const {
    return audit(scratch_.write(file, source), options);
  }

  static const Json& target_in(const Finished& finished, const std::string& name) {
    return entry(finished.record.at("functions").at(0).at("targets"), "target", name);
  }

  Scratch scratch_;
};

TEST_F(AuditVerdicts, NoLimitExcusesAnotherInteger) {
  const std::string options = "-t gcc -t gcc:-DONE --max-ulp 1000 --at x=1";
  const std::string macro = "#ifndef ONE\n#define ONE 0\n#endif\n";
  for (const std::string type : {"int", "_Bool", "unsigned long"}) {
    const auto finished = audit_source(macro + type + " f(float x) { return x > ONE; }", options);
    EXPECT_EQ(finished.status, 1) << finished.err;
    EXPECT_EQ(target_in(finished, "gcc:-DONE").at("integer_changes"), 1);
  }
  EXPECT_EQ(audit_source(macro + "float f(float x) { return x + ONE * 1e-6f; }", options).status,
            0);
}

TEST_F(AuditVerdicts, TheLimitHoldsAgainstTheSpecificationThroughoutTheSearch) {
  const std::string source =
      "#include <math.h>\nfloat f(float x) { return (1 + (x > 3.9f) * 1e-6f) / sqrtf(x); }";
  const std::string options = "-t gcc -t gcc:-O1 --spec 1/sqrt(x) --max-ulp 2 ";
  const auto wrong = audit_source(source, options + "--range x=1:4");
  EXPECT_EQ(wrong.status, 1) << wrong.err;
  const auto& target = target_in(wrong, "gcc");
  EXPECT_EQ(target.at("spec").at("cases"), target.at("cases"));
  EXPECT_GT(target.at("spec").at("max_ulp_error"), 8);
  EXPECT_EQ(wrong.record.at("witnesses").at(0).at("results").at(0).at("beyond_spec"), true);
  EXPECT_EQ(run({"report", scratch_.write("run.json", wrong.out)}).status, 1);

  EXPECT_EQ(audit_source(source, options + "--range x=1:3.8").status, 0);
  EXPECT_EQ(audit_source(source, options + "--at x=3.95").status, 1);
}

const char* const long_loop = R"(int f(float x) {
  long n = x > 0 && x < 1e12f ? (long)x : 0, s = 0;
  for (long i = 0; i < n; i++) s += 2;
  return (int)(s & 1023);
})";

TEST_F(AuditVerdicts, ALoopThatIsSlowOnOneBuildIsNeitherADifferenceNorAPass) {
  const auto finished = audit_source(long_loop, "-t gcc:-O0 -t gcc");
  EXPECT_TRUE(is_refused(finished, "gcc:-O0 gave no result in time at x="));
  EXPECT_THAT(finished.record.at("witnesses"), testing::IsEmpty());
}

TEST_F(AuditVerdicts, AFewSlowInputsAreWaitedFor) {
  const auto file = scratch_.write("f.c", R"(#include <time.h>
int f(int k) {
  const clock_t start = clock();
  for (volatile long turns = 1; k == 777777 && (turns % 4096 || clock() - start < 60000); ++turns) {}
  return BIAS * (k == 777777);
})");
  const auto finished =
      run_json("audit -t gcc:-DBIAS=0 -t gcc:-DBIAS=1 --range k=0:1e6 --cases 400", {file});
  EXPECT_EQ(finished.status, 1) << finished.err;
}

TEST_F(AuditVerdicts, AHangAtEveryInputIsFoundWithoutTryingThemAll) {
  const auto finished = audit_source(
      "float f(volatile float x) {\n#ifdef SPIN\n  for (;;) x = x + 1;\n#endif\n  return x;\n}",
      "-t gcc -t gcc:-DSPIN");
  ASSERT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(entry(finished.record.at("witnesses").at(0).at("results"), "target", "gcc:-DSPIN")
                  .at("failure"),
              HasSubstr("did not end"));
  EXPECT_LT(target_in(finished, "gcc:-DSPIN").at("timeouts"), 1000);
}

TEST_F(AuditVerdicts, AModelGivesUpOnOneInputAndGoesOnWithTheOthers) {
  SKIP_IF(missing_nvrtc());
  const auto finished = audit_source(R"(float f(volatile float x) {
#ifdef __CUDA_ARCH__
  while (x == 2) {}
#endif
  return x;
})",
                                     "-t gcc -t sm_90 --at x=2 --at x=1");
  ASSERT_EQ(finished.status, 1) << finished.err;
  const auto& witnesses = finished.record.at("witnesses");
  EXPECT_THAT(entry(witnesses.at(0).at("results"), "target", "sm_90").at("failure"),
              HasSubstr("did not end"));
  EXPECT_EQ(got(witnesses.at(1), "sm_90"), "0x3f800000");
}

TEST_F(AuditVerdicts, AStandInForAnIntrinsicIsSaidAndIsNoAuditOnItsOwn) {
  SKIP_IF(missing_nvrtc());
  const std::string source = "__device__ float f(float x) { return __expf(x); }";
  EXPECT_TRUE(
      is_refused(audit_source(source, "-t gcc -t gcc:-O1 --at x=1", "f.cu"), "calls __expf"));
  const auto compared = audit_source(source, "-t gcc -t sm_90 --at x=0", "f.cu");
  EXPECT_EQ(compared.status, 0) << compared.err;
  EXPECT_THAT(
      entry(compared.record.at("functions").at(0).at("notes"), "kind", "stand-in").at("text"),
      HasSubstr("__expf"));
}

TEST_F(AuditVerdicts, ATargetThatWouldComputeSomethingElseIsNoFinding) {
  SKIP_IF(missing_nvrtc());
  const std::string source = "double f(double x) { long double y = x; return y / 3; }";
  EXPECT_TRUE(
      is_refused(audit_source(source, "-t gcc -t gcc:-O1 -t sm_90 --at x=1"), "long double"));
}

TEST_F(AuditVerdicts, OpenMpKeepsItsThreadsAfterACrashInAParallelRegion) {
  const auto file = scratch_.write("f.c", R"(#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_num_threads() 2
#endif
int f(double x) {
  int threads = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
  threads = x > 900 ? *(volatile int*)0 : omp_get_num_threads();
  return threads;
})");
  const auto finished = run_json("audit -t gcc -t gcc:-fopenmp --cases 200 --range x=1:1000",
                                 {file}, {"OMP_WAIT_POLICY=passive"});
  EXPECT_GT(target_in(finished, "gcc:-fopenmp").at("cases"), 100);
  EXPECT_EQ(target_in(finished, "gcc:-fopenmp").at("differing"), 0);
}

TEST_F(AuditVerdicts, EverydayCudaAndC99CompileOnBothSides) {
  SKIP_IF(missing_nvrtc());
  const std::string options = "-t gcc -t sm_90 --at x=3";
  EXPECT_EQ(audit_source("#include <cuda_runtime.h>\n"
                         "__device__ float f(const float* x) { return __ldg(x) * dim3(2).x; }",
                         options, "f.cu")
                .status,
            0);
  EXPECT_EQ(audit_source("int f(float x) { union { float f; int i; } u = {.f = x}; return u.i; }",
                         options)
                .status,
            0);
}

TEST_F(AuditVerdicts, FindsWhereTheLastBitDecidesACellOrASide) {
  SKIP_IF(missing_x86_feature("fma"));
  for (const std::string result :
       {"(int)(x * 7.3137 + 1.2345)", "x * x + y * y < 1.2345", "floor(x * 7.3137 + 1.2345)"}) {
    const auto source =
        "#include <math.h>\ndouble f(double x, double y) { return " + result + "; }";
    EXPECT_EQ(audit_source(source, "-t gcc -t gcc:fma --range 0:100").status, 1) << result;
  }
}

TEST_F(AuditVerdicts, TheFlagThatPermitsIsNamedAndNotTheLevel) {
  const auto file = scratch_.write(
      "f.c", "float f(float* x, int n) { float s = 0; while (n--) s += *x++; return s; }");
  const auto finished = audit(file, "--range 1:2 -t gcc", {"-t", "gcc:-O3 -ffast-math"});
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("explanations").at(0).at("given_flag"),
            "-ffast-math");
}

TEST_F(AuditVerdicts, NeitherOrderOfArgumentsIsNearer) {
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_x86_feature("fma"));
  const auto witness = audit_source(
                           "static float next(float* s) { return *s += 1; }\n"
                           "static float less(float a, float b) { return a - b; }\n"
                           "float f(float s) { return less(next(&s), next(&s)); }",
                           "--function f -t gcc -t clang --at s=1")
                           .record.at("witnesses")
                           .at(0);
  EXPECT_EQ(witness.at("explanations").at(0).at("targets"), Json::array({"gcc"}));
  EXPECT_FALSE(witness.at("results").at(1).value("nearest", false));
}

TEST_F(AuditVerdicts, ALimitOfTheModelIsNoDifference) {
  SKIP_IF(missing_nvrtc());
  const auto finished =
      audit_source("double f(double x, int n) { return n < 2 ? x : f(x, n - 1) + f(x, n - 2); }",
                   "-t gcc -t gcc:strict -t sm_90 --at x=1,n=3");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("recursion"));
}

TEST_F(AuditVerdicts, ADivisionThatGccMovesOutOfALoopIsAReciprocal) {
  SKIP_IF(missing_program("clang++"));
  const auto finished =
      audit_source("void f(float* x, int n, float s) { for (int i = 0; i < n; i++) x[i] /= s; }",
                   "-t gcc -t gcc:-ffast-math --at x=[5,10],s=3");
  EXPECT_EQ(finished.record.at("witnesses").at(0).at("causes"), Json::array({"reciprocal"}));
}

TEST_F(AuditVerdicts, OnlyACancellationThatReachesTheResultIsShown) {
  SKIP_IF(missing_program("clang++"));
  const auto is_shown = [&](const std::string& result) {
    return audit_source(
               "double f(double x, double w) { double d = x * x - 0.01;\nreturn " + result + "; }",
               "-t gcc -t gcc:strict --at x=0.1,w=0")
               .out.find("Cancellation") != std::string::npos;
  };
  EXPECT_TRUE(is_shown("d * x"));
  EXPECT_FALSE(is_shown("d * w + x"));
  EXPECT_FALSE(is_shown("d < 1 ? x * x : x"));
}

TEST_F(AuditVerdicts, TheRecordNamesALibraryThatWasPreloaded) {
  const auto finished = run_json("audit -t gcc -t gcc:strict --at x=1",
                                 {scratch_.write("f.c", "float f(float x) { return x + 1; }")},
                                 {"LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0"});
  EXPECT_THAT(finished.record.at("environment").at("libm"), HasSubstr("LD_PRELOAD=libm.so.6"));
}

TEST_F(AuditVerdicts, AnExitOnEveryTargetIsNoDifference) {
  const std::string source =
      "#include <stdlib.h>\n#include <unistd.h>\n#ifndef LEAST\n#define LEAST 0\n#endif\n"
      "double f(double a) { if (a == LEAST) END(1); return 1 / a; }";
  EXPECT_EQ(audit_source(source, "-t gcc -t gcc:-O1 -DEND=exit").status, 0);
  const auto one_side = audit_source(source, "-t gcc -t gcc:-DLEAST=1 -DEND=exit --at a=1");
  EXPECT_EQ(one_side.status, 1);
  EXPECT_EQ(one_side.record.at("witnesses").at(0).at("results").at(1).at("failure"), "called exit");
  EXPECT_TRUE(is_refused(audit_source(source, "-t gcc -t gcc:-O1 -DEND=_exit"), "exit status 1"));
}

TEST_F(AuditVerdicts, AFunctionNamedLikeOneOfTheLibraryIsStillTheUsers) {
  SKIP_IF(missing_program("clang++"));
  const std::string source = "float fabsf(float x) { return x * x + 1; }";
  for (const auto& [file, linkage] : {std::pair("f.c", ""), {"f.cpp", "extern \"C\" "}}) {
    const auto finished = audit_source(linkage + source, "-t gcc -t clang --at x=3", file);
    const auto& witness = finished.record.at("witnesses").at(0);
    EXPECT_EQ(got(witness, "gcc"), "0x41200000") << file;
    EXPECT_EQ(got(witness, "clang"), "0x41200000") << file;
    const auto root = scratch_.write(
        file, linkage + std::string("float fabsf(float x) { return __builtin_sqrtf(x); }"));
    EXPECT_EQ(run({"sweep", "--source", root, "--function", "fabsf", "--against", "sqrt", "-t",
                   "clang", "--range", "4:4.001", "--max-ulp", "1"})
                  .status,
              0);
  }
  const auto by_reference = audit_source("float exp(const float& x) { return x + 7; }",
                                         "-t gcc -t clang --at x=3", "f.cpp");
  EXPECT_EQ(got(by_reference.record.at("witnesses").at(0), "clang"), "0x41200000");
}

TEST_F(AuditVerdicts, FlushedInputsAndResultsAreToldApartWithoutAReplay) {
  const auto causes_at = [&](const std::string& point) {
    return causes_in(audit_source("#include <math.h>\ndouble f(double x, double k, double unused) "
                                  "{ int q; return remquo(x, 90, &q) * k; }",
                                  "-t gcc -t gcc:ftz --at " + point)
                         .record);
  };
  EXPECT_EQ(causes_at("x=2^-1023,k=2^1023,unused=1"), Names{"flushed-input"});
  EXPECT_EQ(causes_at("x=2^-1000,k=2^-50,unused=2^-1030"), Names{"flushed-result"});
}

TEST_F(AuditVerdicts, AComplexInfinityHasNoExactValue) {
  SKIP_IF(missing_program("clang++"));
  const auto finished = audit_source(
      "double f(double b, double c) {\n"
      "  return __imag__(__builtin_complex(0.0, b) / __builtin_complex(c, c));\n}",
      "-t gcc -t gcc:-fcx-limited-range --at b=1,c=0");
  EXPECT_EQ(finished.status, 1);
  EXPECT_FALSE(finished.record.at("witnesses").at(0).contains("exact"));
}

TEST_F(AuditVerdicts, FindsTheBorderOfAGuardThatMostInputsFail) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto file = scratch_.write("f.c",
                                   "#include <stdlib.h>\ndouble f(double x, double y) { if (x * x "
                                   "+ y * y > 1) abort(); return x; }");
  EXPECT_EQ(
      audit(file, "-t gcc -t gcc:fma --range 0.1:10", {}, {"ULPSCOPE_CLANG=no-such-clang"}).status,
      1);
}

TEST_F(AuditVerdicts, TheSplitOfADoubleIntoTwoFloatsReliesOnRounding) {
  SKIP_IF(missing_program("clang++"));
  const auto finished = audit_source(
      "double f(double x) {\n#ifdef BROKEN\n  return 0;\n#else\n  return x - (float)x;\n#endif\n}",
      "-t gcc -t gcc:-DBROKEN --at x=0.1");
  const auto& witness = finished.record.at("witnesses").at(0);
  EXPECT_THAT(entry(witness.at("notes"), "kind", "no-verdict").at("text"),
              HasSubstr("relies on rounding"));
}

TEST_F(AuditVerdicts, RealArithmeticJudgesNoCodeThatRoundsToAWholeNumber) {
  SKIP_IF(missing_program("clang++"));
  const auto finished =
      audit_source("double f(double x) { return (x - ((x + 0x1.8p52) - 0x1.8p52)) * SCALE + 1; }",
                   "-t gcc:-DSCALE=1 -t gcc:-DSCALE=1.001 --at x=1.3");
  const auto& witness = finished.record.at("witnesses").at(0);
  EXPECT_THAT(entry(witness.at("notes"), "kind", "no-verdict").at("text"),
              HasSubstr("relies on rounding"));
}

TEST_F(AuditVerdicts, FindsTheRareColoursAndTheLongSumsThatRound) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto luma = scratch_.write("luma.c",
                                   "typedef unsigned char u;\nu f(u r, u g, u b) { return 0.2126f "
                                   "* r + 0.7152f * g + 0.0722f * b + 0.5f; }");
  EXPECT_EQ(run({"audit", luma, "-t", "gcc", "-t", "gcc:fma"}).status, 1);
  EXPECT_EQ(audit_source("float f(const short* c, int n) { float s = 0; for (int i = 0; i < n; "
                         "i++) s += c[i]; return s; }",
                         "-t gcc -t gcc:-Ofast")
                .status,
            1);
}

TEST_F(AuditVerdicts, OptionsThatWouldDoNothingAreRefused) {
  const auto file = scratch_.write("f.c", "float f(float x) { return x; }");
  const auto config =
      scratch_.write("c.toml", "[[functions]]\nfile = \"f.c\"\nfunction = [\"f\"]\n");
  EXPECT_TRUE(
      is_refused(run_json("audit --function f --function g --config", {config}), "table names g"));
  EXPECT_TRUE(is_refused(run_json("audit --expr x+1 --function f"), "--function"));
  EXPECT_TRUE(is_refused(audit(file, "--study -t gcc --flag=--fmad=false"), "--flag=--fmad=false"));
}

}  // namespace
}  // namespace ulpscope::test
