#include <fmt/core.h>

#include "device/cuda/gpu.h"
#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

constexpr const char* features_file = "tests/routine/kernels/features.cu";

struct Feature {
  const char* name;
  const char* words;
  const char* cause;  // Empty where the bits are the same.

  friend void PrintTo(const Feature& feature, std::ostream* out) { *out << feature.name; }
};

#define TO_SUM " --against sum_cpu --pair total=return --range n="
const std::array all_features{
    Feature{"Shuffles", "sum_by_shuffles --grid 1 --block 128" TO_SUM "300", "reassociation"},
    Feature{"CubReduce", "sum_by_cub --grid 1 --block 128" TO_SUM "100", "reassociation"},
    Feature{"Groups", "sum_by_groups --grid 1 --block 32" TO_SUM "100", "reassociation"},
    Feature{"Atomics", "sum_by_atomics" TO_SUM "300", "order-dependent"},
    Feature{"Swaps", "sum_by_swaps --grid 1 --block 32" TO_SUM "20", "order-dependent"},
    Feature{"Fences", "sum_in_last_block --grid 4 --block 1" TO_SUM "50", "reassociation"},
    Feature{"CubScan", "scan_by_cub --grid 1 --block 64 --against scan_cpu", "reassociation"},
    Feature{"Halves", "axpy_in_pairs<__half2,__half> --against axpy_cpu --range n=100",
            "narrowed-operands"},
    Feature{"Bfloats",
            "axpy_in_pairs<__nv_bfloat162,__nv_bfloat16> --against axpy_cpu --range n=100",
            "narrowed-operands"},
    Feature{"Vectors", "axpy_in_fours --against axpy_cpu --range n=1000", "contraction"},
    Feature{"Structures", "advance --grid 1 --block 32 --range p.count=20", "contraction"},
    Feature{"ThreeDimensions", "cube --against cube_cpu --range nx=9,ny=10,nz=11", "approximation"},
    Feature{"Votes", "positives --grid 1 --block 64 --against positives_cpu --pair count=return",
            ""},
    Feature{"ComplexAndPrintf", "rotate --grid 1 --block 8", "contraction"},
    Feature{"WmmaHalf", "product_by_wmma<__half> --grid 1 --block 32 --against product_cpu",
            "truncated-accumulation"},
    Feature{"WmmaBfloat",
            "product_by_wmma<__nv_bfloat16> --grid 1 --block 32 --against product_cpu",
            "truncated-accumulation"},
    Feature{"Mma", "product_by_mma --grid 1 --block 32 --against product_cpu",
            "truncated-accumulation"}};
#undef TO_SUM

class KernelFeature : public RoutineTest, public testing::WithParamInterface<Feature> {
 protected:
  void SetUp() override { SKIP_IF(missing_program("nvcc")); }
};

TEST_P(KernelFeature, IsRoundingWithItsCause) {
  const auto& [name, words, cause] = GetParam();
  const auto finished = audit_file(features_file, std::string("--function ") + words);
  ASSERT_EQ(verdict_of(finished), *cause == '\0' ? "same-bits" : "rounding") << finished.err;
  EXPECT_EQ(finished.status, *cause == '\0' ? 0 : 1);
  EXPECT_EQ(causes_in(finished.record).contains(cause), *cause != '\0') << finished.err;
  EXPECT_FALSE(causes_in(finished.record).contains("unexplained")) << finished.err;
}

INSTANTIATE_TEST_SUITE_P(, KernelFeature, testing::ValuesIn(all_features),
                         testing::PrintToStringParamName());

using GpuKernelFeature = KernelFeature;

TEST_P(GpuKernelFeature, HasTheModelsBitsAndVerdict) {
  SKIP_IF(missing_gpu());
  const auto& [name, words, cause] = GetParam();
  const auto measured =
      audit_file(features_file, fmt::format("-t gcc -t cuda --function {}", words));
  if (cause == std::string("order-dependent")) {  // The GPU may happen to keep the CPU's order.
    EXPECT_THAT(verdict_of(measured), testing::AnyOf("rounding", "undecided")) << measured.err;
    return;
  }
  EXPECT_EQ(verdict_of(measured), *cause == '\0' ? "same-bits" : "rounding") << measured.err;
  auto alone = split(words);
  for (const char* option : {"--against", "--pair"}) {
    if (const auto found = std::ranges::find(alone, option); found != alone.end()) {
      alone.erase(found, found + 2);
    }
  }
  const auto both = audit_file(
      features_file,
      fmt::format("-t cuda -t sm_{} --function {}", Gpu::open(0).capability(), join(alone, " ")));
  const auto& modelled = both.record.at("functions").at(0).at("targets").at(1);
  EXPECT_EQ(modelled.at("cases"), 14) << both.err;
  EXPECT_EQ(modelled.at("differing"), 0) << both.err;
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuKernelFeature, testing::ValuesIn(all_features),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ulpscope::test
