#include "device/cuda/gpu.h"

#include <csignal>

#include "device/cuda/cuda_context.h"
#include "device/cuda/nvrtc.h"
#include "support/error.h"
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using namespace std::chrono_literals;

/// About a minute, so that a test that fails does not hold the GPU for good.
const std::string long_wait = "for (long long start = clock64(); clock64() - start < 1e11;) {}";

const std::string gpu_check = "ulpscope check -t cuda --op mul,exp --format f32";

class GpuTrouble : public Stage {
 protected:
  void expect_no_room_for_a_context(const std::string& settings) const {
    for (const auto& command :
         Words{gpu_check, "ulpscope sweep exp -t cuda", "ulpscope devices burn -t cuda",
               "ulpscope audit --expr 'a*b' -t host -t cuda"}) {
      EXPECT_TRUE(is_refused(bash(settings + command), "out of memory")) << command;
    }
  }
};

TEST_F(GpuTrouble, ADriverThatCannotMakeAContextIsSaidAndIsNeverAFinding) {
  SKIP_IF(missing_nvrtc());
  expect_no_room_for_a_context("LD_LIBRARY_PATH='" + (build_folder() / "full-gpu").string() +
                               "':$LD_LIBRARY_PATH ");
}

TEST_F(GpuTrouble, ShortOfMemoryIsSaidAndIsNeverAFinding) {
  SKIP_IF(missing_gpu());
  const Gpu& gpu = Gpu::open(0);
  const std::string long_sum = "ulpscope check -t cuda --op sum --format f64 --terms 30000000";
  const auto leaving = [&](std::size_t mebibytes) {
    return std::make_unique<GpuBuffer>(gpu, gpu.free_memory() - mebibytes * mebibyte);
  };

  auto taken = leaving(64);
  expect_no_room_for_a_context("");
  taken.reset();

  taken = leaving(800);
  EXPECT_TRUE(is_refused(bash(long_sum), "the GPU has too little free memory"));
  for (const auto& command : Words{gpu_check, "ulpscope devices burn -t cuda --seconds 0.2",
                                   "ulpscope devices bench -t cuda --only memory --seconds 0"}) {
    const auto finished = bash(command);
    EXPECT_TRUE(finished.status == 0 || is_refused(finished, "memory")) << command << finished.err;
  }
}

/// What burn and bench run their kernels through. The process must also be able to end.
void launch_a_kernel_that_hangs() {
  ::alarm(20);
  try {
    const auto gpu = open_cuda_here(0);
    const auto memory = gpu->allocate(mebibyte);
    gpu->staging();
    gpu->load(
           nvrtc::compile({{"hang.cu", "extern \"C\" __global__ void hang() {" + long_wait + "}"}},
                          nvrtc::options_for(Gpu::open(0).capability(), {})))
        ->run({.entry = "hang", .limit = 1s});
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
  }
  std::exit(0);
}

TEST(GpuHang, IsTimedOut) {
  SKIP_IF(missing_gpu());
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(launch_a_kernel_that_hangs(), testing::ExitedWithCode(0), "no answer in 1 s");
}

TEST_F(GpuTrouble, AnAuditReportsAFunctionThatHangsThereAndGoesOnWithTheGpu) {
  SKIP_IF(missing_gpu());
  write("f.cu",
        "__host__ __device__ float f(float a, float b, float c) {\n#if defined(HANG) && "
        "defined(__CUDA_ARCH__)\n" +
            long_wait + "\n#endif\nreturn a * b + c; }\n");
  const auto audited = bash(
      "ulpscope audit f.cu --at a=1.1,b=1.3,c=-1.43 -t host:strict -t cuda:-DHANG -t cuda --json "
      "-");
  EXPECT_EQ(audited.status, 1) << audited.err;
  EXPECT_THAT(audited.out, testing::HasSubstr("it gave no answer in 10 s"));
  EXPECT_THAT(audited.out, testing::HasSubstr("\"contraction\""));
}

TEST_F(GpuTrouble, CtrlCEndsASweepWhoseKernelHangs) {
  SKIP_IF(missing_gpu());
  write("f.cu",
        "__device__ float f(float x) { if (x == 1.5f) " + long_wait + " return sqrtf(x); }");
  const std::string sweep = "exec ulpscope sweep -t cuda --source f.cu --function f --against sqrt";
  ASSERT_EQ(bash(sweep + " --range 2:2.1").status, 0);
  const auto script = start(sweep + " --range 1:2");
  EXPECT_FALSE(script->ends_within(4s));
  script->send(SIGINT);
  EXPECT_TRUE(script->ends_within(10s));
  EXPECT_TRUE(is_refused(script->finish(), "interrupted; repeat the command with --resume"));
}

}  // namespace
}  // namespace ulpscope::test
