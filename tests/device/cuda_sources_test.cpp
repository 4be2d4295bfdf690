#include <gmock/gmock.h>

#include "device/cuda/cuda_kernels.h"
#include "device/cuda/nvrtc.h"
#include "device/cuda/user_code.h"
#include "src/commands/check/plan.h"
#include "src/commands/sweep/plan.h"
#include "src/targets/operation_build.h"
#include "support/error.h"
#include "tests/surroundings.h"

namespace ulpscope::test {
namespace {

using namespace check;

std::string compiled(int capability, const std::string& mode, const std::vector<Kernel>& kernels) {
  const auto flags = parse_target("cuda:" + mode).flags_for(Toolchain::nvrtc);
  return nvrtc::compile(cuda_sources(kernels), nvrtc::options_for(capability, flags));
}

class CudaSources : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { SKIP_IF(missing_nvrtc()); }
};

TEST_P(CudaSources, BuildEveryKernelThatTheCapabilityIsSaidToHave) {
  std::vector<Kernel> kernels;
  for (const auto& job : plan_jobs({})) {
    if (cuda_supports(GetParam(), kernel_for(job.subject)) &&
        (job.subject.operation->name != "__tanhf" || nvrtc::release() >= std::pair(12, 8))) {
      kernels.push_back(kernel_for(job.subject));
    }
  }
  ASSERT_GT(kernels.size(), 350);
  const auto cubin = compiled(GetParam(), "default", kernels);
  for (const auto& kernel : kernels) {
    EXPECT_NE(cubin.find(cuda_symbol(kernel)), std::string::npos) << cuda_symbol(kernel);
  }
}

TEST_P(CudaSources, BuildTheJudgesOfASweepAndASearch) {
  sweep::SweepPlan of_pairs;
  of_pairs.exhaustive = true;
  std::set<std::string> judges;
  for (const auto& kernel : {sweep::SweepPlan{}.kernel_for({find_operation("tan"), &f32}),
                             sweep::SweepPlan{}.kernel_for({find_operation("tan"), &f64}),
                             of_pairs.kernel_for({find_operation("div"), &f32}, true)}) {
    const auto cubin = compiled(GetParam(), "default", {kernel});
    for (const DeviceJudge& judge : kernel.judges) {
      EXPECT_NE(cubin.find(cuda_symbol(kernel) + "_" + judge.name), std::string::npos);
      judges.insert(judge.name);
    }
  }
  EXPECT_EQ(judges.size(), 5);
}

TEST(CudaJudges, BuildForEveryRuleOfEnclosureAndBesideAUsersFunction) {
  SKIP_IF(missing_nvrtc());
  sweep::SweepPlan plan;
  plan.exhaustive = true;
  std::vector<Kernel> kernels{plan.kernel_for({find_operation("div"), &f16}, true),
                              plan.kernel_for({find_operation("sqrt"), &f32, Rounding::up})};
  for (const char* name :
       {"to_e4m3", "to_i64", "__float_to_tf32", "frexp", "modf", "two_sum", "less"}) {
    kernels.push_back(plan.kernel_for({find_operation(name), &f32}));
  }
  EXPECT_THAT(compiled(90, "default", kernels),
              testing::HasSubstr("two_sum_f32_nearest_enclosures"));

  sweep::Options options;
  options.request.source = "tests/bench/activations.cu";
  options.request.function = "gelu";
  options.against =
      "fma(erf(x), x^0.3, round(x)) + fdim(atan2(x, 3), fmod(x, 2))*min(rint(x), sqrt(x))";
  const auto of_user = plan_sweep(options);
  const auto kernel = of_user.kernel_for(of_user.subjects[0], true);
  auto flags = nvrtc::options_for(90, {});
  std::ranges::move(options_for_user_code(kernel, 90, {}), std::back_inserter(flags));
  EXPECT_THAT(nvrtc::compile(cuda_sources({kernel}), flags),
              testing::HasSubstr("user_f32_nearest_enclosures"));
}

TEST_P(CudaSources, GiveOtherCodeInEachModeOrSayWhichCapabilityItNeeds) {
  const std::vector<Kernel> kernels{{"div", &f32, &f32, 2}, {"matmul", &f32, &f32, 32}};
  std::set<std::string> cubins;
  for (const std::string mode : {"default", "strict", "ftz", "fast-math", "fp16", "tf32", "bf16"}) {
    const auto spec = parse_target("cuda:" + mode);
    if (GetParam() < 80 && (mode == "tf32" || mode == "bf16")) {
      EXPECT_THROW(require_cuda_modes(GetParam(), spec), Error);
    } else {
      EXPECT_TRUE(cubins.insert(compiled(GetParam(), mode, kernels)).second) << mode;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(For, CudaSources, testing::Values(75, 80, 90),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ulpscope::test
