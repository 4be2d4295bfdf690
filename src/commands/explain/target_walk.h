#pragma once

#include "src/commands/explain/calculation.h"
#include "src/targets/operation_build.h"

namespace ulpscope::explain {

/// One case many times over, so that a vectorised loop runs its vector body as it does in check,
/// and so that it fills the tile of a matrix product.
Cases repeated_case(const Format& format, std::span<const Bits> operands);

/// What the targets run in the expression's place.
struct StandIn {
  const Operation* product = nullptr;  // dot or matmul, for an expression 0 + a0*b0 + a1*b1 ...
  std::shared_ptr<const UserFunction> user{};
};

/// Compiles each step's whole subexpression for the target, runs them all, and shows the cause at
/// the first that is not as written. `build` has no kernels yet. Throws if the target cannot.
Evaluation walk_on_target(const Calculation& calculation, const StandIn& stand_in,
                          OperationBuild& build, Environment& environment);

}  // namespace ulpscope::explain
