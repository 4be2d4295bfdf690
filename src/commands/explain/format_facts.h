#pragma once

#include "reference/real.h"
#include "src/commands/explain/record/record.h"
#include "src/targets/operation_build.h"

namespace ulpscope::explain {

/// For an integer format, `also` is converted before the edges are.
FormatFacts describe_format(const Format& format, const std::optional<Real>& also);

/// Adds a target's results to the edges of each integer format. Throws if it has none of them.
void convert_edges(std::vector<FormatFacts>& formats, OperationBuild& build);

}  // namespace ulpscope::explain
