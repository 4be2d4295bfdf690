#include <bit>
#include <cmath>

#include "device/model/special_function_unit.h"
#include "src/judge/agreement.h"
#include "src/targets/operation_build.h"
#include "support/text.h"
#include "tests/harness.h"
#include "tests/model/trials.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const Words without_nvrtc{"ULPSCOPE_NVRTC=/nonexistent/libnvrtc.so"};

double computed(const std::string& target, const std::string& op, const Format& format,
                const std::vector<double>& values) {
  Trial trial{op, kernel_for(subject(op, format)), Cases(format, values.size(), 1)};
  std::vector<Bits> operands(values.size());
  std::ranges::transform(values, operands.begin(),
                         [&](double value) { return encode(format, from_double(value)); });
  trial.cases.set(0, operands);
  return to_double(decode(format, run_trials(target, {trial})[0].results[0]));
}

Names variants_in(const Json& result) {
  Names names;
  for (const auto& deviation : result.at("deviations")) {
    for (const auto& variant : deviation.at("variants")) {
      names.insert(variant.at("name").get<std::string>());
    }
  }
  return names;
}

TEST(EarlyCapabilities, TheFirstGpusCutTheProductUnlessNothingIsAddedToIt) {
  // (1 + 2^-12 + 2^-23)^2 is 1 + 2^-11 + 2^-22 + 2^-24 + 2^-34 + 2^-46.
  const double x = 1 + 0x1p-12 + 0x1p-23;
  const double cut = 0x1p-11 + 0x1p-22;
  EXPECT_EQ(computed("sm_13", "mul_add", f32, {x, x, -1}), cut);
  EXPECT_EQ(computed("sm_13", "mul_add", f32, {x, x, 0}), 1 + cut + 0x1p-23);
  EXPECT_EQ(computed("sm_13:no-fma", "mul_add", f32, {x, x, -1}), cut + 0x1p-23);
  EXPECT_EQ(computed("sm_20", "mul_add", f32, {x, x, -1}), cut + 0x1p-24 + 0x1p-34);
}

TEST(EarlyCapabilities, OnlyFrom13AreDoublesDoublesAndOnlyFrom20AreSubnormalFloatsKept) {
  EXPECT_EQ(computed("sm_12", "add", f64, {1, 0x1p-30}), 1);
  EXPECT_EQ(computed("sm_13", "add", f64, {1, 0x1p-30}), 1 + 0x1p-30);
  EXPECT_EQ(computed("sm_13", "mul", f64, {0x1p-1022, 0.5}), 0x1p-1023);
  EXPECT_EQ(computed("sm_13:strict", "mul", f32, {0x1p-126, 0.5}), 0);
  EXPECT_EQ(computed("sm_20", "mul", f32, {0x1p-126, 0.5}), 0x1p-127);
}

TEST(EarlyCapabilities, TheReciprocalHasTheFiguresPublishedFor1xTo75) {
  // Of the models in envytools and ptx-math: 0.975 ULP at worst, and 86.8% correctly rounded.
  double worst = 0;
  int correct = 0;
  for (std::uint32_t bits = sfu::one; bits < sfu::one + (1 << 23); ++bits) {
    const auto x = std::bit_cast<float>(bits);
    const auto got = std::bit_cast<float>(sfu::rcp(bits));
    worst = std::max(worst, std::abs(got - 1.0 / x) * 0x1p24);
    correct += got == 1 / x ? 1 : 0;
  }
  EXPECT_NEAR(worst, 0.975, 0.0005);
  EXPECT_NEAR(correct / 0x1p23, 0.868, 0.0005);
}

TEST(EarlyCapabilities, CheckNamesEveryCauseWithoutCuda) {
  const auto checked = run_json(
      "check -t sm_12 -t sm_13 -t sm_35 -t sm_53:fast-math -t sm_70:approx-div", {}, without_nvrtc);
  EXPECT_EQ(checked.status, 0) << checked.err;
  const auto causes = [&](const char* target, const char* of) {
    return variants_in(result_for(checked.record, target, of));
  };
  EXPECT_THAT(causes("sm_12", "add f64"), Contains("demoted"));
  EXPECT_THAT(causes("sm_13", "mul_add f32"), Contains("truncated-product"));
  EXPECT_THAT(causes("sm_13", "mul_add f32"), Not(Contains("contraction")));
  EXPECT_THAT(causes("sm_13", "mul_add f64"), Contains("contraction"));
  EXPECT_THAT(causes("sm_13", "sqrt f32"), Contains("approximation"));
  EXPECT_EQ(result_for(checked.record, "sm_13", "div f64").at("misrounded"), 0);
  EXPECT_EQ(result_for(checked.record, "sm_35", "div f32 up").at("misrounded"), 0);
  EXPECT_GT(result_for(checked.record, "sm_35", "mul_sub_mul f32").at("uncertain"), 0);
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("origin"), "modelled");
    EXPECT_NE(result.at("family"), "library");
  }
}

TEST(Capabilities, WhatCannotBeKnownIsRefused) {
  EXPECT_TRUE(is_refused(run_json("check -t sm_13 --op exp"), "it has no exp"));
  EXPECT_TRUE(is_refused(run_json("sweep exp -t sm_61"), "exp"));
  EXPECT_TRUE(is_refused(run_json("check -t sm_14"), "'sm_14' is not modelled"));
  EXPECT_TRUE(is_refused(run_json("check --op add -t sm_20:-O3"), "takes only --ftz"));
  EXPECT_TRUE(is_refused(run_json("check --op add -t sm_90:-G"), "after PTX"));
  EXPECT_TRUE(is_refused(run_json("check --op add -t sm_90", {}, without_nvrtc), "cuda-nvrtc"));
}

TEST(Capabilities, TheTableSetsThemSideBySideAndSaysWhatEachRestsOn) {
  SKIP_IF(missing_nvrtc());
  const auto checked = run(split("check -t sm_* --op add,mul_add --rounding nearest"));
  EXPECT_EQ(checked.status, 0) << checked.err;
  std::map<std::string, Words> rows;
  for (const auto& line : split(checked.out, "\n")) {
    rows.emplace(split(line).front(), split(line));
  }
  EXPECT_THAT(rows["Compute"], testing::ElementsAre("Compute", "capability", "1.0", "1.3", "2.0",
                                                    "5.3", "8.0", testing::_, testing::_));
  EXPECT_THAT(rows["demoted"],
              testing::ElementsAre("demoted", "yes", "-", "-", "-", "-", "-", "-"));
  EXPECT_THAT(rows["bf16"], testing::ElementsAre("bf16", "-", "-", "-", "-", "yes", "yes", "yes"));
  EXPECT_EQ(rows["basis"].at(1), "paper");
}

TEST(Capabilities, EveryCompiledOneRunsTheMathLibraryWithinItsBounds) {
  SKIP_IF(missing_nvrtc());
  const auto checked = run_json(
      "check -t sm_75 -t sm_89 -t sm_100 -t sm_120 --op sin,pow,lgamma,fmod --format f32,f64");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.record.at("results").size(), 32);
}

TEST(Capabilities, AGpuThatIsOneBitOffDiffersFromItsModel) {
  const Trial trial{"", kernel_for(subject("add", f32)), Cases(f32, 2, 8)};
  auto modelled = run_trials("sm_35", {trial})[0];
  auto measured = modelled.results;
  const Batch batch(subject("add", f32), 0, trial.cases);
  EXPECT_EQ(compare_with_model(batch, measured, modelled).differing, 0);
  measured.set(5, 1);
  EXPECT_EQ(compare_with_model(batch, measured, modelled).witness.example()->index, 5);
  modelled.uncertain = {0, 0, 0, 0, 0, 1, 0, 0};
  EXPECT_EQ(compare_with_model(batch, measured, modelled).cases, 7);
}

TEST(Capabilities, BuiltInsAreCertainOnlyUnderFlagsThatWereHeldAgainstTheHardware) {
  SKIP_IF(missing_nvrtc());
  const auto target = open_target(parse_target("sm_90"));
  SKIP_IF(target->description().evidence == Evidence::hardware ? "" : "another NVRTC was verified");
  std::vector<Kernel> kernels;
  for (const char* name : {"mul_sub_mul", "pow", "erfc", "lgamma", "j0"}) {
    kernels.push_back(kernel_for(subject(name, f32)));
  }
  const auto has_doubts = [&](const std::vector<std::string>& flags) {
    const auto module = target->with_flags(flags)->compile(kernels);
    return std::ranges::any_of(kernels,
                               [&](const Kernel& one) { return module->may_be_uncertain(one); });
  };
  EXPECT_FALSE(has_doubts({}));
  EXPECT_FALSE(has_doubts({"-ftz=true", "--prec-div=true"}));
  EXPECT_TRUE(has_doubts({"--ftz=true", "--prec-div=false"}));
  EXPECT_TRUE(has_doubts({"--extra-device-vectorization"}));
}

}  // namespace
}  // namespace ulpscope::test
