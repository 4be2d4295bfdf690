#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const std::string arm_config = " --config examples/ulpscope.toml";

TEST(NamedTargets, ReachEveryCommandWithTheirEnvironment) {
  const Scratch scratch;
  // The runner leaves a mark, and starts the program only if the variable has come through.
  scratch.write_script("runner", "[ \"$MARK\" ] && touch \"$MARK\" && exec \"$@\"");
  const auto mark = scratch.path("mark");
  const auto config = scratch.write(
      "my.toml", "[targets.Mine]\ncompiler = 'g++'\nrunner = './runner'\nenvironment = { MARK = '" +
                     mark + "' }\n");
  for (const std::string words :
       {"check --op add --format f32", "check --op sum --terms 100 --method sequential",
        "sweep sqrt --range 1:1.01", "explain a+b a=1 b=2",
        "atlas --only operations --op add --mode strict"}) {
    const auto finished = run_json(words + " -t Mine", {"--config", config});
    EXPECT_EQ(finished.status, 0) << words << finished.err;
    EXPECT_TRUE(std::filesystem::remove(mark)) << words;
  }
  EXPECT_EQ(run({"vectors", "add", "--cases", "5", "-t", "Mine:strict", "--config", config}).status,
            0);
  EXPECT_TRUE(std::filesystem::remove(mark));

  // With no -t the file's targets are meant, and the commands that replay a case name the file.
  const auto checked =
      run({"check", "--op", "add", "--format", "f32", "--max-ulp", "0.1", "--config", config});
  EXPECT_THAT(checked.out, HasSubstr("-t Mine --config " + config));
  EXPECT_TRUE(
      is_refused(run({"check", "--op", "add", "--config", config, "--json", config}), config));
  EXPECT_TRUE(is_refused(run({"check", "-t", "Yours", "--config", config}), "no platform 'yours'"));
}

TEST(NamedTargets, MayStandForAModelAndRefuseAContraryMode) {
  const Scratch scratch;
  const auto config = scratch.write(
      "my.toml", "[targets.a100]\nplatform = 'sm_80'\n[targets.fused]\nplatform = 'host:fma'\n");
  const auto checked =
      run_json("check -t a100 --op mma --format tf32 --cases 50", {"--config", config});
  EXPECT_EQ(checked.record.at("results").at(0).at("model"), "sm_80");
  EXPECT_TRUE(is_refused(run_json("check -t fused:no-fma", {"--config", config}), "contradict"));
}

class AArch64 : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("aarch64-linux-gnu-g++"));
    SKIP_IF(missing_program("qemu-aarch64"));
  }
};

TEST_F(AArch64, PassesCheckWithTininessBeforeRounding) {
  const auto checked = run_json("check -t arm:strict" + arm_config);
  ASSERT_TRUE(checked.record.is_object()) << checked.err;
  auto findings = undocumented_in(checked.record);
  // That is a fault of some versions of glibc, on every CPU.
  const bool has_glibcs_fault = findings.erase("arm:strict remainder f64: math-library") != 0;
  EXPECT_EQ(findings, Names{});
  EXPECT_EQ(checked.status, has_glibcs_fault ? 1 : 0) << checked.err;
  EXPECT_EQ(checked.record.at("environment").at("compilers").at(0).at("tininess"),
            "before-rounding");
  EXPECT_EQ(kinds_in(result_for(checked.record, "arm:strict", "mul f32")), Names{});
}

TEST_F(AArch64, PassesCheckInTheOtherModes) {
  const auto checked = run_json(
      "check -t arm -t arm:fma -t arm:ftz -t arm:fast-math --op mul,div,mul_add --format f32,f64" +
      arm_config);
  EXPECT_EQ(checked.status, 0) << checked.err
                               << testing::PrintToString(undocumented_in(checked.record));
}

TEST_F(AArch64, MatchesAFileThatDetectsTininessTheOtherWay) {
  const Scratch scratch;
  const auto check = [&](const std::string& line) {
    return run_json("check -t arm:strict" + arm_config,
                    {"--vectors", scratch.write("f32_mul.txt", line)})
        .status;
  };
  // The first product is just below the normal range and rounds into it. The second stays below.
  EXPECT_EQ(check("00800001 3f7ffffe 00800000 01\n"), 0);
  EXPECT_EQ(check("00800001 3f000000 00400000 01\n"), 1);
}

TEST(SweepWords, SayWhoseTheBoundIsAndThatVectorCodeRan) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto words_for = [](const std::string& target, const char* output) {
    Words words{"sweep", "exp", "--range", "1:1.01", "-t", target, output};
    if (words.back() == "--markdown") {
      words.emplace_back("-");
    }
    return join(split(run(words).out, " \n"), " ");
  };
  for (const char* output : {"--detail", "--markdown"}) {
    const auto scalar = words_for("gcc", output);
    EXPECT_THAT(scalar, HasSubstr("own limit"));
    EXPECT_THAT(scalar, Not(HasSubstr("ocumented bound")));
    EXPECT_THAT(scalar, Not(HasSubstr("vector code")));
    EXPECT_THAT(words_for("gcc:-O3 -ffast-math", output), HasSubstr("vector code"));
  }
}

}  // namespace
}  // namespace ulpscope::test
