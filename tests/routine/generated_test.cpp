#include <fmt/core.h>

#include "device/cuda/file_compiler.h"
#include "device/cuda/gpu.h"
#include "support/hash.h"
#include "support/text.h"
#include "tests/harness.h"
#include "tests/routine/generated_kernels.h"

namespace ulpscope::test {
namespace {

constexpr const char* kernel_digests = "vectors/recordings/h100_kernel_digests.txt";
constexpr std::size_t recorded_kernels = 24;

std::string digest_of_kernel(const KernelResults& results) {
  return fmt::format("{:016x}", hash64(std::as_bytes(std::span(results.bits))));
}

std::string not_as_recorded() {
  return cuda_files::compiler_name() == "nvcc 13.0.88" ? "" : "the recordings are of nvcc 13.0.88";
}

TEST(GeneratedKernels, TheModelGivesTheDigestsOfAnH100) {
  SKIP_IF(missing_nvrtc());
  SKIP_IF(not_as_recorded());
  const auto digests = split(read_file(kernel_digests));
  const auto results = run_generated_kernels("sm_90", 0, recorded_kernels);
  std::size_t compared = 0;
  for (std::size_t seed = 0; seed < results.size(); ++seed) {
    if (std::ranges::count(results[seed].is_uncertain, true) == 0) {
      ++compared;
      EXPECT_EQ(digest_of_kernel(results[seed]), digests.at(seed)) << generated_kernel(seed);
    }
  }
  EXPECT_GE(compared, recorded_kernels * 2 / 3);
}

// An H100 fuses a sum of each that ptxas usually leaves alone.
TEST(GeneratedKernels, ASumThatPtxasFusesAgainstItsRulesIsUncertain) {
  SKIP_IF(missing_nvrtc());
  SKIP_IF(not_as_recorded());
  for (const std::uint64_t seed : {10055, 10152}) {
    EXPECT_THAT(run_generated_kernels("sm_90", seed, 1)[0].is_uncertain, testing::Contains(true))
        << seed;
  }
}

// Without contraction and the math library, IEEE 754 leaves the two no choice.
TEST(GeneratedKernels, ACpuGivesTheModelsBitsWhereNothingIsLeftOpen) {
  SKIP_IF(missing_nvrtc());
  int compared = 0;
  for (std::uint64_t seed = 100; compared < 8; ++seed) {
    const auto source = generated_kernel(seed);
    if (source.find("(Operand(") == std::string::npos) {
      ++compared;
      EXPECT_EQ(run_generated_kernels("gcc:strict", seed, 1)[0].bits,
                run_generated_kernels("sm_90:no-fma", seed, 1)[0].bits)
          << source;
    }
  }
}

class GpuGeneratedKernels : public testing::TestWithParam<std::string> {};

TEST_P(GpuGeneratedKernels, AreNeverWronglyCertain) {
  SKIP_IF(missing_gpu());
  constexpr std::size_t count = 400;
  constexpr std::uint64_t first_seed = 20000;  // The rules were learnt from lower seeds.
  const auto measured = run_generated_kernels("cuda:" + GetParam(), first_seed, count);
  const auto modelled = run_generated_kernels(
      fmt::format("sm_{}:{}", Gpu::open(0).capability(), GetParam()), first_seed, count);
  std::size_t matching = 0;
  std::size_t with_uncertain = 0;
  for (std::size_t number = 0; number < count; ++number) {
    const auto& [bits, is_uncertain] = modelled[number];
    matching += bits == measured[number].bits ? 1 : 0;
    with_uncertain += std::ranges::count(is_uncertain, true) != 0 ? 1 : 0;
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < bits.size(); ++index) {
      wrong += !is_uncertain[index] && bits[index] != measured[number].bits[index] ? 1 : 0;
    }
    EXPECT_EQ(wrong, 0) << "seed " << first_seed + number << "\n"
                        << generated_kernel(first_seed + number);
  }
  fmt::print("{}: {} of {} kernels match; {} have uncertain results\n", GetParam(), matching, count,
             with_uncertain);
  EXPECT_GE(matching, count * 95 / 100);
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuGeneratedKernels, testing::Values("default", "fast-math"));

TEST(GpuKernelDigests, AreStillThoseRecorded) {
  SKIP_IF(missing_gpu());
  SKIP_IF(Gpu::open(0).capability() != 90 ? "the digests are those of capability 9.0" : "");
  SKIP_IF(not_as_recorded());
  std::string fresh;
  for (const KernelResults& results : run_generated_kernels("cuda", 0, recorded_kernels)) {
    fresh += digest_of_kernel(results) + "\n";
  }
  write_file(build_folder() / "h100_kernel_digests.txt", fresh);
  EXPECT_EQ(fresh, read_file(kernel_digests))
      << "If the kernels have changed, the new digests are in " << build_folder();
}

}  // namespace
}  // namespace ulpscope::test
