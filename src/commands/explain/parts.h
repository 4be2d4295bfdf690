#pragma once

#include "src/commands/explain/target_walk.h"

namespace ulpscope::explain {

/// How a target computes one step.
struct StepKernel {
  Kernel kernel;
  std::vector<std::size_t> operands;  // Nodes, whose values on that target are passed in.
  std::optional<Subject> subject{};   // If the kernel is one of those that check runs.
  bool is_chained = false;            // The compiler sees the last operation only.
};

/// A part for each node; none for a leaf, or a product that the target never shows alone.
/// Throws if the target lacks an operation.
std::vector<std::optional<StepKernel>> parts_for(const Calculation& calculation,
                                                 const StandIn& stand_in, const Target& target);

}  // namespace ulpscope::explain
