#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// Says which of CUDA's own functions the CPU's builds replace by ordinary ones, if they do. Throws
/// if no target runs the real ones, since then the user's code would not be audited at all.
std::optional<AuditNote> note_on_stand_ins(const BuildSet& build_set);

}  // namespace ulpscope::audit
