#pragma once

#include "src/audit/causes/lineup.h"
#include "src/audit/record/audit_record.h"

namespace ulpscope {

/// Runs one point on every build, judges the results, and explains each difference.
AuditWitness witness_at(const BuildLineup& lineup, WordSpan point);

}  // namespace ulpscope
