#include "src/commands/audit/search/spec_errors.h"

#include <algorithm>

#include "reference/measures.h"
#include "support/context.h"

namespace ulpscope::audit {

void SpecTally::merge(const SpecTally& later) {
  cases += later.cases;
  beyond_tolerance += later.beyond_tolerance;
  max_ulp_error = std::max(max_ulp_error, later.max_ulp_error);
  if (later.witness && (!witness || witness_rank < later.witness_rank)) {
    witness = later.witness;
    witness_rank = later.witness_rank;
  }
}

bool is_beyond_spec(const Format& format, double error, double tolerance) {
  return error > (format.is_integer() ? 0 : tolerance);
}

std::vector<SpecTally> hold_to_spec(const AuditedFunction& function, double tolerance,
                                    const Points& points, std::span<const Answers> answers,
                                    const std::vector<bool>& is_wanted) {
  const Format& format = *function.outputs.front().format;
  std::vector<SpecTally> tallies(answers.size());
  for (std::size_t index = 0; index < points.count && !interrupted(); ++index) {
    const auto has_result = [&](const Answers& one) { return one.finished(index); };
    if (!is_wanted[index] || std::ranges::none_of(answers, has_result)) {
      continue;
    }
    const WordSpan point = points[index];
    const ExactResult exact = function.exact(point);
    for (std::size_t build = 0; build < answers.size() && !exact.stop; ++build) {
      if (!has_result(answers[build])) {
        continue;
      }
      SpecTally one{1, 0, ulp_error(format, answers[build].word(index, 0), exact.values[0])};
      if (is_beyond_spec(format, one.max_ulp_error, tolerance)) {
        one.beyond_tolerance = 1;
        one.witness.emplace(point.begin(), point.end());
        one.witness_rank = {!function.domain.is_extreme(point), one.max_ulp_error};
      }
      tallies[build].merge(one);
    }
  }
  return tallies;
}

}  // namespace ulpscope::audit
