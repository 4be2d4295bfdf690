#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class HostModes : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_IF(missing_program(GetParam() == "gcc" ? "g++" : "clang++")); }

  /// Leaves out remainder, which some versions of glibc get wrong in every mode.
  const Json& check(const std::string& mode, const std::string& formats = "f32,f64") {
    target_ = GetParam() + ":" + mode;
    checked_ = run_json("check --format " + formats +
                            " --op add,sub,mul,div,sqrt,fma,rcp,fmod,sign,selection,comparison,"
                            "integral,to_f32,to_f64,to_i32,to_u64,pattern,matrix",
                        {"-t", target_});
    EXPECT_EQ(checked_.status, 0) << checked_.err;
    EXPECT_EQ(undocumented_in(checked_.record), Names{});
    return checked_.record;
  }

  Names kinds(const std::string& subject) const {
    return kinds_in(result_for(checked_.record, target_, subject));
  }

 private:
  std::string target_;
  Finished checked_;
};

TEST_P(HostModes, StrictMisroundsNothingInAnyDirection) {
  const auto& results = check("strict", "f32,f64,i32,i64").at("results");
  EXPECT_GT(results.size(), 120);
  for (const auto& result : results) {
    EXPECT_EQ(result.at("misrounded"), 0) << result;
  }
  EXPECT_EQ(kinds("div f64 down"), Names{});
}

TEST_P(HostModes, FtzFlushesOperandsAndResults) {
  check("ftz");
  EXPECT_THAT(kinds("mul f32"), testing::IsSupersetOf({"flushed-input", "flushed-result"}));
  EXPECT_THAT(kinds("mul_add f64"), Not(Contains("contraction")));
}

TEST_P(HostModes, FmaContractsAndChangesNoSingleOperation) {
  SKIP_IF(missing_x86_feature("fma"));
  // GCC 13 leaves a running sum, such as dot's, unfused unless this parameter is 0.
  check(GetParam() == "gcc" ? "fma --param=avoid-fma-max-bits=0" : "fma");
  for (const char* subject : {"mul_add f32", "mul_sub_mul f64", "dot f32"}) {
    EXPECT_THAT(kinds(subject), Contains("contraction")) << subject;
  }
  EXPECT_EQ(kinds("mul f32"), Names{});
}

TEST_P(HostModes, X87RoundsTwice) {
  SKIP_IF(missing_x86_feature("sse4_1"));
  if (GetParam() == "clang" &&
      run_to_completion(split("clang++ -ffp-eval-method=extended -E -x c++ /dev/null"),
                        std::chrono::minutes(1))
          .failure.starts_with("exit")) {
    GTEST_SKIP() << "Skipped because this clang has no -ffp-eval-method";
  }
  check("x87");
  EXPECT_THAT(kinds("add f64"), Contains("excess-precision"));
  EXPECT_THAT(kinds("add f32"), Not(Contains("excess-precision")));
}

TEST_P(HostModes, FastMathMakesEachOfItsRewrites) {
  check("fast-math");
  EXPECT_THAT(kinds("two_sum f64"), Contains("reassociation"));
  EXPECT_THAT(kinds("div_const f32"), Contains("reciprocal"));
  EXPECT_THAT(kinds("self_compare f32"), Contains("finite-math"));
  EXPECT_THAT(kinds("add_zero f32"), Contains("signed-zero"));
  EXPECT_THAT(kinds("mul f32"), Contains("flushed-result"));
}

TEST_P(HostModes, TensorModesNarrowTheirOperandsAndAccumulateInBinary32) {
  for (const char* mode : {":tf32", ":fp16", ":bf16"}) {
    const auto checked = run_json("check -t " + GetParam() + mode);
    EXPECT_EQ(checked.status, 0) << checked.err;
    for (const char* subject : {"dot f32", "matmul f32"}) {
      const auto found = kinds_in(result_for(checked.record, GetParam() + mode, subject));
      EXPECT_THAT(found, Contains("narrowed-operands"));
      EXPECT_THAT(found, Not(Contains("truncated-accumulation")));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(With, HostModes, testing::Values("gcc", "clang"),
                         [](const auto& platform) { return platform.param; });

std::string sabotaged(const std::string& fault) {
  return "host:-include tests/device/faults.h -DFAULT=" + fault;
}

TEST(HostTarget, AWrongBitIsUnexplainedAndAFinding) {
  const auto target = sabotaged("wrong_bit");
  const auto checked = run_json("check --op to_f32 --format f64 -t", {target});
  EXPECT_EQ(checked.status, 1);
  const auto& deviation =
      deviation_in(result_for(checked.record, target, "to_f32 f64"), "unexplained");
  EXPECT_EQ(deviation.at("documented"), false);
  EXPECT_EQ(deviation.at("witness").at("got"), "0x40400001");
  EXPECT_EQ(deviation.at("witness").at("expected"), "0x40400000");
}

TEST(HostTarget, ACrashIsThatOperationsResultAndTheRestGoOn) {
  const auto target = sabotaged("crash");
  const auto checked = run_json("check --op to_f32,to_i32 --format f64 -t host -t", {target});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(result_for(checked.record, target, "to_f32 f64").value("failure", ""),
              HasSubstr("killed by signal"));
  EXPECT_GT(result_for(checked.record, target, "to_i32 f64").at("cases"), 2000);
  EXPECT_GT(result_for(checked.record, "host", "to_f32 f64").at("cases"), 2000);
}

TEST(HostTarget, AHangIsThatOperationsResult) {
  const auto target = sabotaged("hang");
  const auto checked =
      run_json("check --op to_f32 --format f64 -t", {target}, {"ULPSCOPE_TIMEOUT=2"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(result_for(checked.record, target, "to_f32 f64").value("failure", ""),
              HasSubstr("no answer in 2 s"));
}

TEST(HostTarget, TheCanaryCatchesACompilerThatDropsAFlag) {
  const Scratch scratch;
  const auto dropping = scratch.write_script("cxx", R"(exec g++ "${@/#-ffast-math/-O2}")");
  EXPECT_TRUE(is_refused(run_json("check -t host:fast-math --op add", {}, {"CXX=" + dropping}),
                         "its flags did not take effect"));
}

TEST(HostTarget, FlushingThatNoFlagAskedForIsAFinding) {
  const Scratch scratch;
  const auto adding = "CXX=" + scratch.write_script("cxx", R"(exec g++ "$@" -ffast-math)");
  const auto checked = run_json("check -t host --op mul --format f32", {}, {adding});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(undocumented_in(checked.record), Contains("host mul f32: flushed-result"));
  EXPECT_TRUE(is_refused(run_json("check -t host:strict --op mul", {}, {adding}), "still shows"));
}

TEST(HostTarget, AFlagThatTheCompilerRefusesIsReportedInItsWords) {
  EXPECT_TRUE(is_refused(run_json("check --op add -t host:-fno-such-flag"), "-fno-such-flag'"));
}

}  // namespace
}  // namespace ulpscope::test
