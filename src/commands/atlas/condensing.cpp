#include "src/commands/atlas/condensing.h"

#include <fmt/core.h>

#include "reference/evaluate.h"
#include "reference/measures.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/common/findings.h"
#include "src/commands/sweep/record/findings.h"
#include "src/targets/names.h"

namespace ulpscope::atlas {
namespace {

template <class AnyResult>
AtlasResult common_part(const AnyResult& result, const char* part, std::vector<Finding> findings) {
  AtlasResult kept{{}, part};
  kept.target = result.target;
  kept.origin = result.origin;
  kept.op = result.op;
  kept.format = result.format;
  kept.result_format = result.result_format;
  kept.rounding = result.rounding;
  kept.cases = result.cases;
  kept.exhaustive = result.exhaustive;
  kept.max_ulp_error = result.max_ulp_error;
  kept.max_ulp_distance = result.max_ulp_distance;
  kept.failure = result.failure;
  for (const Deviation& deviation : result.deviations) {
    kept.kinds.push_back(deviation.kind);
  }
  if (!findings.empty()) {
    kept.findings = std::move(findings);
  }
  return kept;
}

/// A bound may be in either measure, so this gives both.
std::string size_of_error(const sweep::SweepResult& result, const Witness& witness) {
  const Subject subject{&operation_named(result.op), &format_named(result.format)};
  std::vector<Bits> operands;
  for (const auto& input : witness.inputs) {
    operands.push_back(*from_hex(input));
  }
  const auto [exact, rounded] = evaluate(subject, operands);
  const Bits got = *from_hex(witness.got);
  const Real value = decode(*subject.format, got);
  return !value.is_finite() || !exact.is_finite()
             ? ""
             : fmt::format(
                   ", with a result {:g} ULP from the correctly rounded one and {:.3g} from the "
                   "exact value",
                   static_cast<double>(ulp_distance(*subject.format, got, rounded.bits)),
                   scaled_difference(value, exact));
}

}  // namespace

AtlasResult condensed(const Result& result, const char* part) {
  auto kept = common_part(result, part, check::witnessed_findings(result, {}));
  kept.family = result.family;
  kept.misrounded = result.misrounded;
  kept.inputs_digest = result.inputs_digest;
  kept.results_digest = result.results_digest;
  if (result.study && result.study->tensor) {
    kept.variant = result.study->variant;
    kept.model_mismatches = result.study->tensor->model_mismatches;
    kept.probes.emplace();
    for (const Probe& probe : result.study->tensor->probes) {
      if (!probe.witnesses.empty()) {
        kept.probes->push_back({probe.name, probe.finding});
      }
    }
  } else if (result.model_match) {
    kept.model_mismatches = result.model_match->differing;
  }
  return kept;
}

AtlasResult condensed(const sweep::SweepResult& result, const char* part) {
  auto findings = witnessed_findings(result);
  for (Finding& finding : findings) {
    if (finding.witness && result.bound && result.bound->witness &&
        finding.witness->inputs == result.bound->witness->inputs) {
      finding.claim += size_of_error(result, *finding.witness);
    }
  }
  auto kept = common_part(result, part, findings);
  kept.family = name_of(operation_named(result.op).family);
  kept.worst = result.worst;
  if (result.bound) {
    kept.bound = result.bound->bound;
    kept.bound_source = result.bound->source;
    kept.verdict = result.bound->verdict;
  }
  if (result.census) {
    kept.misrounded = result.census->misrounded;
    kept.results_digest = result.census->bit_sum;
  }
  return kept;
}

}  // namespace ulpscope::atlas
