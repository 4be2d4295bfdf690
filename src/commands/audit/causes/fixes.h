#pragma once

#include "src/commands/audit/causes/distinct_causes.h"

namespace ulpscope::audit {

/// For each build that differs from the first, the fewest changes of flags that bring the two
/// closest, tested on inputs that had no part in choosing them.
std::vector<AuditFix> find_fixes(const BuildSet& build_set, const SearchResult& search,
                                 const std::vector<DiagnosedMismatch>& mismatches,
                                 const AuditPlan& plan);

}  // namespace ulpscope::audit
