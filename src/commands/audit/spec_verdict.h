#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/audit/search/search.h"

// With --spec, --max-ulp also limits each target's error against the specification.
namespace ulpscope::audit {

/// The inputs at which to show that, each once.
std::vector<Words> points_beyond_spec(const BuildSet& build_set, const SearchResult& search);

/// Marks the results that are too far from the specification, and the witness as a finding.
void mark_beyond_spec(const BuildSet& build_set, AuditWitness& witness);

}  // namespace ulpscope::audit
