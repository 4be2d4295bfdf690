#pragma once

#include <string>
#include <vector>

#include "src/check/plan.h"
#include "src/record/record.h"

namespace ulpscope {

/// What differs between two runs of the same cases. Targets pair by name, and the rest, if there
/// are as many on each side, in order: that is how a change of flags is compared. Throws if the
/// runs share no result, or had different cases.
BaselineComparison compare_with_baseline(const Record& before, const std::string& file,
                                         const Record& now, const std::vector<Job>& jobs);

}  // namespace ulpscope
