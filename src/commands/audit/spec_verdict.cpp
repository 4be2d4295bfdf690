#include "src/commands/audit/spec_verdict.h"

#include "support/add_once.h"

namespace ulpscope::audit {

std::vector<Words> points_beyond_spec(const BuildSet& build_set, const SearchResult& search) {
  std::vector<Words> points;
  for (const BuildTally& tally : std::span(search.comparisons).first(build_set.compared)) {
    if (tally.spec && tally.spec->witness) {
      add_once(points, *tally.spec->witness);
    }
  }
  return points;
}

void mark_beyond_spec(const BuildSet& build_set, AuditWitness& witness) {
  if (!build_set.function.spec || !build_set.tolerance) {
    return;
  }
  const Format& format = *build_set.function.outputs.front().format;
  for (TargetResult& result : witness.results) {
    if (result.ulp_error && is_beyond_spec(format, *result.ulp_error, *build_set.tolerance)) {
      result.beyond_spec = true;
      witness.is_finding = true;
    }
  }
}

}  // namespace ulpscope::audit
