#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// One file that needs nothing of ours: the function, the witnesses' inputs, a main that prints the
/// results, and in a comment how each target built it and what it gave.
std::string reproducer_for(const BuildSet& build_set,
                           const std::vector<std::pair<Words, AuditWitness>>& witnesses,
                           const std::string& file_name);

}  // namespace ulpscope::audit
