#pragma once

#include "src/commands/sweep/true_expression.h"
#include "src/program/expression/expression.h"

namespace ulpscope::sweep {

/// The steps of `expression`, with the usual forms that cancel or overflow replaced by equal ones
/// that do not. No precision would give 1 + erf(x) at -1e10, or log(1 + exp(x)) at 1e30. Throws
/// `Error` for an operation that has no meaning on real numbers.
std::vector<Step> stable_steps(const Expression& expression,
                               const std::vector<std::string>& variables);

}  // namespace ulpscope::sweep
