#pragma once

#include "src/commands/explain/record/record.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope::explain {

/// The lists a and b of a dot product, which must be there and equally long.
std::pair<std::vector<TypedValue>, std::vector<TypedValue>> factors_in(
    const std::vector<Assignment>& assignments, const std::string& op, std::size_t most);

/// explain mma: a step for each further product, with the exact sum so far beside each tensor
/// core's.
void walk_tensor_cores(Record& record, const std::vector<Assignment>& assignments,
                       const Format& input, Rounding rounding);

}  // namespace ulpscope::explain
