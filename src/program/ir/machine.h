#pragma once

#include "device/signature.h"
#include "src/program/ir/numbers.h"

namespace ulpscope::ir {

struct Run {
  std::vector<Bits> outputs;
  std::vector<std::optional<Number>> numbers;  // Of the outputs that are floating-point results.
  std::optional<Remark> stop;                  // Why there are no outputs.
  std::optional<Site> from_bits;  // Where a value was first put together from another's bits.
  std::uint64_t instructions = 0;
};

/// Runs the program's initialisers and then its ulpscope_user_case, for at most `limit`
/// instructions.
Run run_case(const Program& program, const Signature& signature, std::span<const Bits> inputs,
             Numbers& numbers, std::uint64_t limit);

}  // namespace ulpscope::ir
