#pragma once

#include "src/commands/sweep/true_expression.h"
#include "src/program/expression/expression.h"

namespace ulpscope::sweep {

/// Whether the parser's variable of that name is e or pi, unless it is listed as an operand.
bool is_constant_name(const std::string& name);

/// The steps of `expression`, with the usual forms that cancel or overflow replaced by equal ones
/// that do not. No precision would give 1 + erf(x) at -1e10, or log(1 + exp(x)) at 1e30. Throws
/// `Error` for an operation that has no meaning on real numbers.
std::vector<Step> stable_steps(const Expression& expression,
                               const std::vector<std::string>& variables);

}  // namespace ulpscope::sweep
