#pragma once

#include <string>
#include <vector>

#include "src/commands/check/plan.h"
#include "src/commands/check/record/record.h"

namespace ulpscope::check {

/// Of two results on the same cases, such as "misrounded 0 -> 12". Empty if their bits are the
/// same.
std::vector<std::string> differences(const Result& before, const Result& now);

/// The same for what ran them, apart from the flags.
std::vector<std::string> device_changes(const Compiler& before, const Compiler& now);

/// What differs between two runs of the same cases. Targets pair by name, and the rest, if there
/// are as many on each side, in order: that is how a change of flags is compared. Throws if the
/// runs share no result, or had different cases.
BaselineComparison compare_with_baseline(const Record& before, const std::string& file,
                                         const Record& now, const std::vector<Job>& jobs);

}  // namespace ulpscope::check
