#include "src/commands/atlas/baseline.h"

#include <algorithm>
#include <map>

#include "src/output/phrases.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

/// With digests that stand for all that the record keeps of the inputs and of the results.
Result comparable(const AtlasResult& result) {
  Result digested = result;
  if (result.part == atlas_part::searches && result.worst) {
    digested.inputs_digest = join(result.worst->inputs, " ");
    digested.results_digest = result.worst->got;
  } else {
    // A model leaves out the cases that it cannot be sure of.
    digested.inputs_digest += std::to_string(result.cases);
    digested.results_digest += std::to_string(result.misrounded);
  }
  return digested;
}

bool is_asked_for(const AtlasPlan& plan, const AtlasResult& result) {
  return plan.has(result.part) && plan.has_mode(mode_of(result)) &&
         (result.part == atlas_part::tensor_cores ||
          std::ranges::count(plan.operations, result.op, &Operation::name) != 0);
}

}  // namespace

void compare_with_baseline(const Record& before, const std::string& file, const AtlasPlan& plan,
                           Record& now) {
  std::map<std::pair<std::string, std::string>, const AtlasResult*> waiting;
  for (const AtlasResult& result : before.results) {
    if (is_asked_for(plan, result) && !result.failure &&
        (result.part != atlas_part::searches || result.worst)) {
      waiting[{mode_of(result), describe_trial(result)}] = &result;
    }
  }
  BaselineComparison comparison{file, 0, 0, {}, {}};
  for (const AtlasResult& result : now.results) {
    const auto old = waiting.find({mode_of(result), describe_trial(result)});
    if (old == waiting.end()) {
      ++comparison.not_in_baseline;
      continue;
    }
    const Result earlier = comparable(*old->second);
    const Result later = comparable(result);
    if (!result.failure && earlier.inputs_digest != later.inputs_digest) {
      ++comparison.not_in_baseline;
      continue;
    }
    ++comparison.compared;
    if (auto notes = differences(earlier, later); !notes.empty()) {
      comparison.changes.push_back({result.target, result.op, result.format, result.rounding,
                                    std::move(notes), variant_of(result)});
    }
    waiting.erase(old);
  }
  if (comparison.compared == 0) {
    throw Error("{}: has no result of these parts, modes and operations, so nothing was compared",
                file);
  }
  if (!waiting.empty()) {
    now.skipped.push_back(
        {plan.platform,
         fmt::format("it has no counterpart for {} of the baseline, such as {}",
                     counted(waiting.size(), "result"), waiting.begin()->first.second)});
  }
  const auto& [old_targets, targets] =
      std::tie(before.environment.compilers, now.environment.compilers);
  if (!old_targets.empty() && !targets.empty()) {
    comparison.environment_changes = device_changes(old_targets.front(), targets.front());
  }
  now.baseline = std::move(comparison);
}

}  // namespace ulpscope::atlas
