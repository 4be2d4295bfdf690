#include "device/cuda/gpu.h"

#include <fmt/core.h>

#include "support/text.h"
#include "tests/harness.h"
#include "tests/model/every_input.h"
#include "tests/model/recording.h"

namespace ulpscope::test {
namespace {

class GpuModel : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_gpu()); }

  static std::string model() { return fmt::format("sm_{}", Gpu::open(0).capability()); }

  struct Score {
    std::size_t matching = 0;
    std::size_t with_uncertain = 0;
    std::size_t uncertain_cases = 0;
    Words wrongly_certain;
  };

  static Score score(const std::vector<Trial>& trials, const std::string& mode) {
    const auto measured = run_trials("cuda:" + mode, trials);
    const auto modelled = run_trials(model() + ":" + mode, trials);
    Score score;
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
      const auto& output = modelled[trial];
      const auto uncertain = output.uncertain.size() - std::ranges::count(output.uncertain, 0);
      score.matching += measured[trial].results == output.results ? 1 : 0;
      score.with_uncertain += uncertain > 0 ? 1 : 0;
      score.uncertain_cases += uncertain;
      for (std::size_t index = 0; index < output.results.size(); ++index) {
        if (!output.is_uncertain(index) &&
            output.results[index] != measured[trial].results[index]) {
          score.wrongly_certain.push_back(fmt::format("{} case {}", trials[trial].name, index));
          break;
        }
      }
    }
    fmt::print("{}: {} of {} match; {} have uncertain results, {} in all\n", mode, score.matching,
               trials.size(), score.with_uncertain, score.uncertain_cases);
    return score;
  }
};

TEST_F(GpuModel, GivesTheSameBitsForEachInstruction) {
  const auto trials = instruction_trials(max_batch);
  EXPECT_EQ(score(trials, "default").matching, trials.size());
}

class GpuModelInMode : public GpuModel, public testing::WithParamInterface<std::string> {};

// The rules were learnt from seeds below 2,000,000.
TEST_P(GpuModelInMode, MatchesNearlyAllFreshProgramsAndIsNeverWronglyCertain) {
  constexpr std::size_t count = 2000;
  const auto result = score(program_trials(2000000, count, 64), GetParam());
  EXPECT_GE(result.matching, count * 99 / 100);
  EXPECT_THAT(result.wrongly_certain, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuModelInMode, testing::ValuesIn(recorded_modes));

TEST_F(GpuModel, CheckSaysThatTheDeviceAgreesWithIt) {
  const auto checked = run_json("check -t cuda -t cuda:fast-math");
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("model_match").at("cases"), result.at("cases")) << subject_of(result);
    EXPECT_EQ(result.at("model_match").at("differing"), 0) << result;
  }
  EXPECT_THAT(checked.err, testing::HasSubstr("cuda agrees with its model, " + model()));
}

// It takes minutes, so it runs only with --gtest_also_run_disabled_tests.
TEST_F(GpuModel, DISABLED_GivesTheSameBitsAndThePublishedSumsOnEveryInput) {
  SKIP_IF(missing_public_data());
  for (const auto& [mode, kernel, bit_sum] : published_sums()) {
    const auto all = run_every_input(kernel, {model() + ":" + mode, "cuda:" + mode});
    fmt::print("{} {}: {:#x}, {} differ\n", kernel.operation, mode, all.bit_sum, all.differing);
    std::fflush(stdout);
    EXPECT_EQ(all.bit_sum, bit_sum);
    EXPECT_EQ(all.differing, 0);
    EXPECT_FALSE(all.may_be_uncertain);
  }
}

TEST_F(GpuModel, StillGivesTheRecordedDigests) {
  SKIP_IF(Gpu::open(0).capability() != 90 ? "the digests are those of capability 9.0" : "");
  const auto fresh = record_digests();
  write_file(build_folder() / "h100_digests.txt", fresh);
  EXPECT_TRUE(fresh == read_file("vectors/recordings/h100_digests.txt"))
      << "If the trials have changed, the new digests are in " << build_folder();
}

}  // namespace
}  // namespace ulpscope::test
