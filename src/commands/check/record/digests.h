#pragma once

#include "src/commands/check/record/record.h"
#include "src/commands/common/between_runs.h"

namespace ulpscope::check {

/// What `compare_runs` compares of one target.
Digests digests_of(const Record& record, const std::string& target);

}  // namespace ulpscope::check
