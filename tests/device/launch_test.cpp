#include <thread>

#include "device/cuda/cuda_context.h"
#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "device/opencl/devices.h"
#include "device/worker_context.h"
#include "src/targets/choice.h"
#include "src/targets/platforms.h"
#include "support/context.h"
#include "tests/devices/pocl.h"

namespace ulpscope::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Numbers = std::vector<std::uint32_t>;

/// `spin` lasts about a minute on a GPU, so that a test that fails does not hold it for good.
constexpr const char* launched_source = R"(
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void
#define ARRAY unsigned*
#define PLACE(axis, name) (blockIdx.name * blockDim.name + threadIdx.name)
KERNEL spin(long ticks) { for (long start = clock64(); clock64() - start < ticks;) {} }
KERNEL fault(long ticks) { __trap(); }
KERNEL reverse(ARRAY data, long count) {
  extern __shared__ unsigned held[];
  for (long i = threadIdx.x; i < count; i += blockDim.x) held[i] = data[i];
  __syncthreads();
  for (long i = threadIdx.x; i < count; i += blockDim.x) data[i] = held[count - 1 - i];
}
#else
#define KERNEL __kernel void
#define ARRAY __global unsigned*
#define PLACE(axis, name) get_global_id(axis)
KERNEL spin(long ticks) { for (volatile int k = 1; k;) {} }
KERNEL fault(long ticks) { __builtin_trap(); }
#endif
typedef struct { unsigned factor; unsigned term; } Line;
KERNEL take_all(long number, Line line, ARRAY in, ARRAY counted, ARRAY out, ARRAY zeroed,
                ARRAY both, ARRAY kept) {
  const unsigned i = PLACE(0, x) + 4 * PLACE(1, y) + 4 * 6 * PLACE(2, z);
  out[i] = in[i] * line.factor + line.term + (number >> 32);
  zeroed[i] += counted[i];
  both[i] += 1;
  kept[i] += 2;
}
KERNEL increment(ARRAY data) { data[PLACE(0, x)] += 1; }
)";

constexpr std::uint64_t ticks_in_a_minute = 100'000'000'000;

Numbers counted_from(std::uint32_t first, std::size_t count, std::uint32_t step = 1) {
  Numbers numbers(count);
  for (std::uint32_t& number : numbers) {
    number = std::exchange(first, first + step);
  }
  return numbers;
}

std::span<std::byte> bytes_in(Numbers& numbers) {
  return std::as_writable_bytes(std::span(numbers));
}

class OnADevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "OpenCl") {
      SKIP_IF(missing_pocl());
      device_ = open_in_worker("opencl", 0, 60s, on_pocl());
      code_ = device_->load(opencl::code_of(launched_source, {}));
    } else {
      SKIP_IF(missing_gpu());
      device_ = GetParam() == "GpuHere" ? open_cuda_here(0) : open_in_worker("cuda", 0, 60s);
      code_ = device_->load(nvrtc::compile({{"launched.cu", launched_source}},
                                           nvrtc::options_for(Gpu::open(0).capability(), {})));
    }
  }

  void expect_increments(std::size_t count) const {
    auto data = counted_from(0, count);
    code_->run({"increment",
                Dimensions::of(count / 64),
                {64},
                {argument::input_output(bytes_in(data), &u32)}});
    EXPECT_TRUE(data == counted_from(1, count));
  }

  void spin(std::uint64_t ticks, std::chrono::seconds limit) const {
    code_->run({.entry = "spin", .arguments = {argument::number(ticks)}, .limit = limit});
  }

  std::shared_ptr<DeviceContext> device_;
  std::unique_ptr<Executable> code_;
};

class Launches : public OnADevice {};
class Workers : public OnADevice {};
class CudaLaunches : public OnADevice {};
class LaunchesInThisProcess : public OnADevice {};

TEST_P(Launches, PassEveryKindOfArgumentOverThreeDimensions) {
  constexpr std::size_t count = std::size_t{4} * 6 * 8;
  auto in = counted_from(0, count);
  Numbers line{3, 10};
  Numbers room(count);
  Numbers out(count);
  Numbers zeroed(count, 99);
  auto both = counted_from(50, count);
  auto kept = counted_from(70, count);
  const auto memory = device_->allocate(bytes_in(kept).size());
  memory->write(bytes_in(kept));
  for (int turn = 0; turn < 2; ++turn) {
    code_->run(
        {"take_all",
         {2, 2, 2},
         {2, 3, 4},
         {argument::number(std::uint64_t{5} << 32), argument::value(bytes_in(line)),
          argument::input(bytes_in(in), &u32), argument::counting(1000, room),
          argument::output(bytes_in(out), &u32), argument::zeroed_output(bytes_in(zeroed), &u32),
          argument::input_output(bytes_in(both), &u32), argument::resident(*memory)}});
  }
  memory->read(bytes_in(kept));
  EXPECT_EQ(out, counted_from(15, count, 3));
  EXPECT_EQ(zeroed, counted_from(1000, count));
  EXPECT_EQ(both, counted_from(52, count));
  EXPECT_EQ(kept, counted_from(74, count));
}

TEST_P(Launches, TakeArraysOfAnySize) {
  for (const std::size_t count : {64U, 1U << 22, 128U}) {
    expect_increments(count);
  }
}

TEST_P(Launches, NeverShowAnEarlierResultInAnOutput) {
  expect_increments(128);
  Numbers out(128);
  code_->run({"increment", {1}, {64}, {argument::output(bytes_in(out), &u32)}});
  EXPECT_EQ(out.back(), 0xa5a5a5a5);
}

TEST_P(Workers, AreKilledAfterAHangOrAFaultAndTheDeviceIsUsedAgain) {
  const auto memory = device_->allocate(4);
  EXPECT_THROW(spin(ticks_in_a_minute, 1s), NoAnswer);
  expect_increments(64);
  Numbers one(1);
  EXPECT_THAT([&] { memory->read(bytes_in(one)); }, ThrowsMessage<Error>(HasSubstr("was lost")));
  EXPECT_THROW(code_->run({.entry = "fault", .arguments = {argument::number(0)}}), Error);
  expect_increments(64);
}

TEST_P(Workers, AreKilledWhenTheRunIsStopped) {
  {
    Context stopped;
    const UsingContext using_context(stopped);
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(500ms);
      stopped.stop_requested = true;
    });
    EXPECT_THROW(spin(ticks_in_a_minute, 30s), Interrupted);
  }
  expect_increments(64);
}

TEST_P(CudaLaunches, GiveABlockAllTheSharedMemoryThatItMayHave) {
  const std::size_t count = (Gpu::open(0).capability() >= 70 ? 64 : 48) * 1024 / 4;
  auto data = counted_from(0, count);
  code_->run({.entry = "reverse",
              .block = {256},
              .arguments = {argument::input_output(bytes_in(data), &u32), argument::number(count)},
              .shared_bytes = 4 * count});
  EXPECT_TRUE(data == counted_from(static_cast<std::uint32_t>(count - 1), count, ~0U));
}

TEST_P(LaunchesInThisProcess, GoOnOnceAnAbandonedKernelHasEnded) {
  const auto ticks_a_second =
      1000 * static_cast<std::uint64_t>(Gpu::open(0).attribute(Gpu::clock_khz));
  EXPECT_THROW(spin(4 * ticks_a_second, 1s), NoAnswer);
  const auto is_refused = [&] { return !obstacle_in([&] { expect_increments(64); }).empty(); };
  EXPECT_TRUE(is_refused());
  for (int waited = 0; waited < 300 && is_refused(); ++waited) {
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_FALSE(is_refused());
}

const auto by_platform = [](const auto& one) { return one.param; };
INSTANTIATE_TEST_SUITE_P(Device, Launches, testing::Values("OpenCl", "GpuHere", "GpuWorker"),
                         by_platform);
INSTANTIATE_TEST_SUITE_P(Device, Workers, testing::Values("OpenCl", "GpuWorker"), by_platform);
INSTANTIATE_TEST_SUITE_P(Device, CudaLaunches, testing::Values("GpuHere", "GpuWorker"),
                         by_platform);
INSTANTIATE_TEST_SUITE_P(Device, LaunchesInThisProcess, testing::Values("GpuHere"), by_platform);

Cases binary32_cases(const Numbers& encodings) {
  Cases cases(f32, 1, encodings.size());
  std::ranges::copy(std::as_bytes(std::span(encodings)), cases.bytes().begin());
  return cases;
}

TEST(GpuWorker, AUsersKernelThatHangsIsKilledAndThisProcessUsesTheGpuAgain) {
  SKIP_IF(missing_gpu());
  Context context;
  context.worker = current_context().worker;
  const UsingContext using_context(context);
  const Kernel root{"sqrt", &f32, &f32, 1};
  Kernel users = root;
  users.limit = 1s;
  users.user = std::make_shared<UserFunction>(UserFunction{
      "f", "f.cu",
      "__device__ float f(float x) { for (long long start = clock64(); x == 1 && clock64() - "
      "start < 1e11;) {} return sqrtf(x); }"});
  const auto target = open_target(parse_target("cuda"));
  const auto here = target->compile({root});
  const auto in_worker = target->compile({users});
  const auto one = binary32_cases({0x3f800000});
  const auto four = binary32_cases({0x40800000});
  EXPECT_THROW(in_worker->run(users, one, false), NoAnswer);
  EXPECT_EQ(here->run(root, four, false).results[0], 0x40000000);
  EXPECT_EQ(in_worker->run(users, four, false).results[0], 0x40000000);
}

TEST(DeviceWorkers, ComeFromTheContextAndNoFailureIsRemembered) {
  SKIP_IF(missing_pocl());
  {
    Context without_worker;
    const UsingContext using_context(without_worker);
    EXPECT_THAT(opencl::devices, ThrowsMessage<Error>(HasSubstr("no path for it")));
  }
  EXPECT_FALSE(opencl::devices().empty());
}

TEST(HostLaunches, RunNoInputThatTheCallerDidNotGive) {
  Kernel kernel{"sqrt", &f32, &f32, 1};
  kernel.statement = "if (a != in[0]) abort(); result = a";
  const auto module = open_target(parse_target("host"))->compile({kernel});
  for (const Numbers& alike : {Numbers(100, 0x3f800000), Numbers(3, 0x40000000)}) {
    EXPECT_EQ(module->run(kernel, binary32_cases(alike), false).results[2], alike[2]);
  }
}

TEST(ModelLaunches, AreRefusedUnlessTheArgumentsFit) {
  const auto module = open_target(parse_target("sm_20"))->compile({{"add", &f32, &f32, 2}});
  EXPECT_THAT(
      [&] { module->executable().run({.entry = "kernel_add_f32_nearest", .block = {8, 8}}); },
      ThrowsMessage<Error>(HasSubstr("do not fit its parameters")));
}

}  // namespace
}  // namespace ulpscope::test
