#include "device/cuda/cuda_kernels.h"
#include "device/cuda/nvrtc.h"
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
  for (const Format* format : {&f32, &f64}) {
    const auto kernel = sweep::SweepPlan{}.kernel_for({find_operation("tan"), format});
    EXPECT_NE(compiled(GetParam(), "default", {kernel}).find(cuda_symbol(kernel) + "_judge"),
              std::string::npos);
  }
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
