#include "src/commands/audit/spec_verdict.h"

#include "support/add_once.h"

namespace ulpscope::audit {

std::vector<Words> points_beyond_spec(const BuildLineup& lineup, const SearchResult& search) {
  std::vector<Words> points;
  for (const BuildTally& tally : std::span(search.comparisons).first(lineup.compared)) {
    if (tally.spec && tally.spec->witness) {
      add_once(points, *tally.spec->witness);
    }
  }
  return points;
}

void mark_beyond_spec(const BuildLineup& lineup, AuditWitness& witness) {
  if (!lineup.function.spec || !lineup.tolerance) {
    return;
  }
  const Format& format = *lineup.function.outputs.front().format;
  for (TargetResult& result : witness.results) {
    if (result.ulp_error && is_beyond_spec(format, *result.ulp_error, *lineup.tolerance)) {
      result.beyond_spec = true;
      witness.is_finding = true;
    }
  }
}

}  // namespace ulpscope::audit
