#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// Runs one point on every build, and judges and explains the results of one output: by default the
/// one that differs most.
AuditWitness witness_at(const BuildSet& build_set, WordSpan point,
                        std::optional<std::size_t> output = std::nullopt);

}  // namespace ulpscope::audit
