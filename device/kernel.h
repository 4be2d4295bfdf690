#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reference/bit_array.h"
#include "reference/rounding.h"

namespace ulpscope {

/// One operation over arrays of one format, as a target sees it.
struct Kernel {
  enum class Needs : std::uint8_t { operators, c_library, cuda_library };

  std::string operation;
  const Format* operand;
  const Format* result;
  std::size_t arity;
  Rounding rounding = Rounding::nearest;
  Needs needs = Needs::operators;

  bool is_conversion() const { return operation.ends_with("to_" + std::string(result->name)); }
  bool is_matrix_product() const { return operation == "dot" || operation == "matmul"; }
};

/// The most cases that one run of a kernel takes.
inline constexpr std::size_t max_batch = 16384;
/// The most bytes that the operands of one case take.
inline constexpr std::size_t max_case_bytes = 256;

struct KernelOutput {
  BitArray results;
  std::vector<Flags> flags;  // Empty unless asked for on a platform that has flags.
};

}  // namespace ulpscope
