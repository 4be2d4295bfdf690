#include "src/commands/trace/explanation.h"

#include <algorithm>

namespace ulpscope::trace {
namespace {

/// Whether another thread of the other run does what `a` does, where that run has `b` in its place.
bool comes_at_another_turn(const Step& a, const Step& b, const Recording& other) {
  const auto has_arguments_of_a = [&](const Step& one) {
    return one.work == a.work && one.entry.numbers == a.entry.numbers &&
           one.entry.offsets == a.entry.offsets && one.entry.placement == a.entry.placement;
  };
  return !a.change.is_zero() && std::ranges::any_of(other.steps, [&](const Step& one) {
    return one.entry.thread != b.entry.thread && has_arguments_of_a(one) &&
           (agree(a, one) || !has_arguments_of_a(b));
  });
}

/// Which of `steps` gave the step at `place` its data: of those that share memory with it, the
/// first since the last launch that does so, or else the last. A copy to a variable reaches no
/// memory that we know before the variable's first kernel.
std::optional<std::size_t> source_among(const std::vector<std::size_t>& steps,
                                        const Recording& recording, std::size_t place) {
  const auto shares_memory = [&](std::size_t index) {
    const auto own = recording.steps[index].allocations;
    return own == 0 || (own & recording.steps[place].allocations) != 0;
  };
  std::size_t since = place;
  while (since > 0 && (recording.steps[since - 1].entry.launch == 0 || !shares_memory(since - 1))) {
    --since;
  }
  std::optional<std::size_t> source;
  for (const std::size_t index : steps) {
    if (shares_memory(index) && (!source || *source < since)) {
      source = index;
    }
  }
  return source;
}

}  // namespace

Explanation explain(const Comparison& comparison, const Recording& first, const Recording& other,
                    const Evidence& evidence) {
  const auto& [mine, theirs] = *comparison.parting;
  std::optional<std::size_t> any_source;
  if (!comparison.host_data.empty()) {
    any_source = comparison.host_data.back();
  }
  if (!mine || !theirs || first.steps[*mine].work != other.steps[*theirs].work) {
    const bool is_reordered = first.has_several_threads() && have_same_work(first, other);
    return is_reordered ? Explanation{"order", {}} : Explanation{"other-launches", any_source};
  }
  const Step& a = first.steps[*mine];
  const Step& b = other.steps[*theirs];
  // What also differs in a run that wrote the same is padding, or a stale address.
  const Step& twin = evidence.third != nullptr && agree(a, *evidence.third) ? *evidence.third : a;
  const auto differs = [&](std::uint64_t StepEntry::* hash) {
    return a.entry.*hash != b.entry.*hash && a.entry.*hash == twin.entry.*hash;
  };
  const bool had_same_memory = a.inputs.matches(b.inputs) && !differs(&StepEntry::offsets);
  const auto source = had_same_memory && a.entry.launch != 0
                          ? std::nullopt
                          : source_among(comparison.host_data, first, *mine);
  if (evidence.has_varied) {
    return {"kernel", source};
  }
  if (first.has_several_threads() && comes_at_another_turn(a, b, other)) {
    return {"order", {}};
  }
  const bool has_plainer_cause = (source && first.steps[*source].entry.kind == StepKind::copy_in) ||
                                 differs(&StepEntry::numbers) || differs(&StepEntry::code) ||
                                 a.entry.has_unseen_inputs ||
                                 (evidence.is_against_baseline && had_same_memory);
  const auto may_be_of_threads = [](const Step& step) {
    return step.entry.beside_threads && step.changes_host_memory;
  };
  if ((may_be_of_threads(a) || may_be_of_threads(b)) && !has_plainer_cause) {
    return {"host-threads", {}};
  }
  if (source) {
    return {"host-data", source};
  }
  if (differs(&StepEntry::code) && !evidence.is_against_baseline) {
    return {"other-launches", {}};
  }
  if (differs(&StepEntry::numbers)) {
    return {"arguments", {}};
  }
  if (!had_same_memory) {
    if (source_among(comparison.unseen_data, first, *mine)) {
      return {"unseen-write", {}};
    }
    if (differs(&StepEntry::offsets)) {
      return {"placement", {}};
    }
    if (comparison.was_reordered) {
      return {"order", {}};
    }
    return {differs(&StepEntry::placement) ? "placement" : "unclear", any_source};
  }
  if (differs(&StepEntry::structures)) {
    return {"structure", {}};
  }
  // It may have read something that its arguments do not show, such as a texture.
  if (a.entry.launch == 0 || a.entry.has_unseen_inputs || a.entry.has_plain_address || any_source ||
      !first.unobserved.empty()) {
    return {"unclear", any_source};
  }
  return {evidence.is_against_baseline ? "baseline" : "kernel", {}};
}

}  // namespace ulpscope::trace
