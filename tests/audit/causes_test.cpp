#include "src/commands/audit/flag_study.h"
#include "tests/audit/audit_harness.h"

// A cause that audit names must be the one that acted, on a line that had a part in the result.
namespace ulpscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class AuditCauses : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("clang++"));
    SKIP_IF(missing_x86_feature("fma"));
  }

  /// Holds `target` against plain gcc.
  Json audited(const std::string& source, const std::string& target, const std::string& words,
               const std::string& name = "f.c") const {
    const auto finished = audit(scratch_.write(name, source), words + " -t gcc -t", {target});
    EXPECT_EQ(finished.status, 1) << finished.err;
    return finished.record;
  }

  static const Json& first_cause(const Json& record) {
    return record.at("witnesses").at(0).at("explanations").at(0);
  }

  Scratch scratch_;
};

TEST_F(AuditCauses, AVectorRoutineIsNamedAndMended) {
  const auto record = audited(R"(#include <math.h>
void f(double* restrict y, const double* restrict x, int n) {
  for (int i = 0; i < n; i++) y[i] = exp(x[i]);
})",
                              "gcc:-O3 -ffast-math", "--range x=-5:5");
  EXPECT_EQ(causes_in(record), Names{"math-library"});
  EXPECT_EQ(first_cause(record).at("routines"), Json{"_ZGVbN2v_exp"});
  for (const auto& compiler : record.at("environment").at("compilers")) {
    for (const auto& name : compiler.at("vector_math")) {
      EXPECT_THAT(name.get<std::string>(), testing::EndsWith("_exp"));
    }
  }
  EXPECT_EQ(first_cause(record).at("place").at("line"), 3);
  const auto& fix = record.at("fixes").at(0);
  EXPECT_EQ(fix.at("identical_after"), fix.at("cases"));
}

TEST_F(AuditCauses, ARegroupedSumBesideAVectorRoutineIsReassociation) {
  const auto record = audited(R"(#include <math.h>
void f(float* w, const float* e, int n) {
  float z = 0;
  for (int i = 0; i < n; i++) { w[i] = expf(e[i]); z += w[i]; }
  for (int i = 0; i < n; i++) w[i] /= z;
})",
                              "gcc:-Ofast -march=haswell",
                              "--at e=[0,-8,-7,-7,-8,-7,-7,-7,-14,-7,-7,-7,-7,-7,-8,-7]");
  EXPECT_THAT(causes_in(record), Contains("reassociation"));
  EXPECT_THAT(causes_in(record), Not(Contains("approximation")));
}

TEST_F(AuditCauses, FiniteMathIsBlamedOnlyWhereAValueIsNotFinite) {
  const std::string source = R"(#include <math.h>
double f(double x) {
  double y = 2 * x;
  if (y != y) return 7;
  return pow(y, 0.25);
})";
  EXPECT_EQ(causes_in(audited(source, "gcc:fast-math", "--range 1:100")), Names{"approximation"});
  const auto at_nan = audited(source, "gcc:fast-math", "--at x=nan");
  EXPECT_EQ(causes_in(at_nan), Names{"finite-math"});
  EXPECT_EQ(first_cause(at_nan).at("place").at("line"), 4);
}

TEST_F(AuditCauses, ALineThatOnlyPassesAnInfinityOnIsNotBlamed) {
  const auto record = audited(R"(#include <math.h>
float f(float x, float y) {
  float m = fmaxf(x - y, 0.0f);
  return m * 0.0f + y;
})",
                              "gcc:fast-math", "--at x=inf,y=1");
  EXPECT_EQ(causes_in(record), Names{"finite-math"});
  EXPECT_EQ(first_cause(record).at("place").at("line"), 4);
}

TEST_F(AuditCauses, TheLineFeedsTheOutputThatIsShown) {
  const std::string source =
      R"(void f(double g, double r, double p, double q, double* energy, double* force) {
  *energy = p + 0.5 * r * (g + r * (p - 2.0 * q));
  *force = 0.5 * (g + r * (q - g)) * 4;
})";
  const std::map<std::string, int> lines{{"energy", 2}, {"force", 3}};
  const auto record = audited(source, "gcc:fma", "--at g=0.33,r=0.743,p=0.505,q=-0.1141454");
  const auto& witness = record.at("witnesses").at(0);
  ASSERT_EQ(witness.at("explanations").size(), 1);
  const int shown = lines.at(witness.at("output"));
  EXPECT_EQ(first_cause(record).at("place").at("line"), shown);
  EXPECT_EQ(entry(witness.at("notes"), "kind", "other-output").at("place").at("line"), 5 - shown);
}

TEST_F(AuditCauses, OfTwoLinesTheOneThatDecidesIsBlamed) {
  const auto record = audited(R"(double f(double a, double c) {
  const double above = a * a + 0.1;
  const double below = a * c - 1.0;
  return above / below;
})",
                              "gcc:fma", "--at a=0.1,c=10");
  EXPECT_EQ(first_cause(record).at("place").at("line"), 3);
}

TEST_F(AuditCauses, ARewrittenCallIsNotCalledALessAccurateFunction) {
  const auto record =
      audited("#include <math.h>\ndouble f(double x, double y) { return exp(x) * exp(y); }",
              "gcc:fast-math", "--at x=1,y=1");
  EXPECT_THAT(first_cause(record).at("description"), HasSubstr("rewrites calls"));
}

TEST_F(AuditCauses, WhatBothBuildsDoAlikeIsNotBlamed) {
  // Both have the same tan, and only one fuses its operand.
  const auto record =
      audited("#include <math.h>\nfloat f(float a, float b) { return tanf(a * b + 0.3f); }",
              "gcc:fma", "--range 0.1:3");
  EXPECT_EQ(causes_in(record), Names{"contraction"});
}

TEST_F(AuditCauses, OtherLinesOnAGpuAreDifferentSource) {
  SKIP_IF(missing_nvrtc());
  const auto record = audited(R"(__host__ __device__ float f(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
})",
                              "sm_90", "", "f.cu");
  EXPECT_EQ(causes_in(record), Names{"different-source"});
  EXPECT_EQ(first_cause(record).at("macros"), Json{"__CUDA_ARCH__"});
  EXPECT_EQ(first_cause(record).at("place").at("line"), 3);
}

TEST_F(AuditCauses, OnlyTheMacroThatMattersIsNamedAndTheExactValueIsTheFirstTargets) {
  const auto record = audited(R"(#include <math.h>
#if __GNUC__ > 4
#define UNUSED 1
#endif
#ifdef __clang__
#define K 0.1f
#else
#define K 0.2f
#endif
float f(float x) { return x * K; })",
                              "clang", "--at x=3");
  EXPECT_EQ(causes_in(record), Names{"different-source"});
  EXPECT_EQ(first_cause(record).at("macros"), Json{"__clang__"});
  EXPECT_EQ(record.at("witnesses").at(0).at("exact"), "0x3f19999a");
}

TEST_F(AuditCauses, AMacroThatLeavesTheArithmeticAloneIsNotBlamed) {
  const auto record = audited(R"(#ifdef __FMA__
#define INLINE static inline
#else
#define INLINE static
#endif
INLINE double step(double a, double b) { return a * b - 1; }
double f(double a, double b) { return step(a, b); })",
                              "gcc:fma", "--function f");
  EXPECT_EQ(causes_in(record), Names{"contraction"});
  EXPECT_EQ(first_cause(record).at("place").at("line"), 6);
}

TEST_F(AuditCauses, AFlagThatEndsAHangIsFound) {
  const auto record = audited(R"(#include <float.h>
int f(double x) {
  double s = x * x;
  for (int count = 1;; ++count) {
    if (s * DBL_EPSILON == 0) return count;
    if (s > 1e-310) s *= 0x1p-64;
  }
})",
                              "gcc:x87", "--at x=1");
  EXPECT_EQ(causes_in(record), Names{"excess-precision"});
  EXPECT_THAT(record.at("fixes").at(0).at("changes").at(0).at("advice"), HasSubstr("-mfpmath"));
}

TEST_F(AuditCauses, FlagsThatOnlyTogetherEndACrashAreFound) {
  const auto record = audited(R"(#include <stdlib.h>
float f(float x) {
#if defined A || defined B
  abort();
#endif
  return x;
})",
                              "gcc:-DA -DB", "--at x=1");
  const auto& fix = record.at("fixes").at(0);
  EXPECT_EQ(fix.at("changes").at(0).at("remove").get<Names>(), (Names{"-DA", "-DB"}));
  EXPECT_EQ(fix.at("complete"), true);
}

TEST(FastestBuild, ATieGoesToTheBuildWithFewestRisks) {
  const audit::TimedBuild plain{{10.5, 10.6, 10.7}, 3};
  EXPECT_EQ(fastest_of(std::vector<audit::TimedBuild>{{{10, 10, 10}, 9}, plain}), 1);
  EXPECT_EQ(fastest_of(std::vector<audit::TimedBuild>{{{7, 11, 12}, 9}, plain}), 1)
      << "a noisy time";
  EXPECT_EQ(fastest_of(std::vector<audit::TimedBuild>{{{7, 7.1, 12}, 9}, plain}), 0);
  EXPECT_EQ(fastest_of(std::vector<audit::TimedBuild>{{}, plain, {{10, 10, 10}, 3}}), 1);
  EXPECT_EQ(fastest_of(std::vector<audit::TimedBuild>(2)), std::nullopt);
}

}  // namespace
}  // namespace ulpscope::test
