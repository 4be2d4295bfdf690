#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

struct DiagnosedMismatch {
  std::size_t build;
  Mismatch mismatch;
  bool is_sampled;        // One of the fair sample of ordinary inputs.
  OutputRange outputs{};  // The value or array that the gap and the reasons are of.
  Reasons reasons{};
};

/// As many of the search's mismatches as time allows, and at least one for each build that has any.
std::vector<DiagnosedMismatch> diagnose_mismatches(const BuildSet& build_set,
                                                   const SearchResult& search, unsigned threads);

/// A simple witness for each distinct cause, the one that affects most ordinary inputs first.
std::vector<std::pair<Words, AuditWitness>> witness_each_cause(
    const BuildSet& build_set, const SearchResult& search,
    const std::vector<DiagnosedMismatch>& mismatches, unsigned threads);

}  // namespace ulpscope::audit
