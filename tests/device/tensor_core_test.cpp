#include "device/model/tensor_core.h"

#include <algorithm>

#include "support/files.h"
#include "support/text.h"
#include "tests/surroundings.h"

namespace ulpscope::test {
namespace {

/// Each line holds k values of a, k of b, c and the result, all as binary32.
int mismatches(std::string_view capability, const Format& input, const std::string& name) {
  const auto cores = known_tensor_cores();
  const auto core = std::ranges::find_if(cores, [&](const TensorCore& one) {
    return one.capabilities.find(capability) != std::string_view::npos && *one.input == input;
  });
  const auto lines = split(read_file(public_data(name)), "\n");
  if (core == cores.end() || lines.size() < 1000) {
    throw std::runtime_error("no model or too few cases for " + name);
  }
  int count = 0;
  for (const auto& line : lines) {
    const auto words = split(line);
    std::vector<Real> values;
    for (const auto& word : words) {
      values.push_back(decode(f32, from_hex(word).value()));
    }
    const std::span all(values);
    const auto length = all.size() / 2 - 1;
    const Bits got =
        tensor_dot(*core, all.first(length), all.subspan(length, length), all[2 * length]);
    count += got == from_hex(words.back()) ? 0 : 1;
  }
  return count;
}

TEST(TensorCoreModel, GivesEveryBitRecordedOnAnH100) {
  SKIP_IF(missing_public_data());
  EXPECT_EQ(mismatches("9.0", f16, "h100/mma_fp16_fp32.txt"), 0);
  EXPECT_EQ(mismatches("9.0", bf16, "h100/mma_bf16_fp32.txt"), 0);
  EXPECT_EQ(mismatches("9.0", tf32, "h100/mma_tf32_fp32.txt"), 0);
}

TEST(TensorCoreModel, GivesEveryBitRecordedOnAnA100) {
  SKIP_IF(missing_public_data());
  EXPECT_EQ(mismatches("8.9", f16, "tensor-cores/a100_fp16_fp32.txt"), 0);
  EXPECT_EQ(mismatches("8.9", bf16, "tensor-cores/a100_bf16_fp32.txt"), 0);
  EXPECT_EQ(mismatches("8.9", tf32, "tensor-cores/a100_tf32_fp32.txt"), 0);
}

TEST(TensorCoreModel, OfOneGenerationFailsOnAnothersRecordings) {
  SKIP_IF(missing_public_data());
  EXPECT_GT(mismatches("8.9", f16, "h100/mma_fp16_fp32.txt"), 100);
}

}  // namespace
}  // namespace ulpscope::test
