#include "src/judge/hypotheses.h"

#include <algorithm>
#include <array>

#include "reference/measures.h"

namespace ulpscope {
namespace {

using enum Cause;

std::vector<Hypothesis> all_hypotheses(const Subject& subject, Traits seen) {
  std::vector<const CauseFacts*> replayable;
  for (const CauseFacts& facts : all_causes()) {
    if (facts.tests.replay.variations != nullptr) {
      replayable.push_back(&facts);
    }
  }
  std::ranges::stable_sort(replayable, {},
                           [](const CauseFacts* facts) { return facts->tests.replay.turn; });
  std::vector all{Hypothesis{.formula = subject.operation->formula, .rounding = subject.rounding}};
  for (const CauseFacts* facts : replayable) {
    const CauseReplay& replay = facts->tests.replay;
    add_hypotheses(all, facts->cause, replay.variations(subject, seen), replay.combines);
  }
  all.erase(all.begin());
  // A result that plain flushing explains, such as 1 / 2^127 = 0, needs no rewrite to explain it.
  std::ranges::stable_sort(all, {}, [](const Hypothesis& one) {
    return std::pair(one.causes.size(),
                     (one.causes - Causes{flushed_input, flushed_result}).size());
  });
  return all;
}

/// Replays a tensor core. Returns its bits, and whether narrowing changed any operand.
std::pair<Bits, bool> on_tensor_core(const TensorCore& core, std::span<const Bits> operands) {
  std::array<Real, max_arity> values;
  bool changed = false;
  for (std::size_t position = 0; position < max_arity; ++position) {
    values[position] = narrowed_to(*core.input, decode(f32, operands[position]));
    changed = changed || encode(f32, values[position]) != operands[position];
  }
  const std::span all(values);
  return {tensor_dot(core, all.first(dot_length), all.last(dot_length), Real::zero()), changed};
}

}  // namespace

void add_hypotheses(std::vector<Hypothesis>& all, Cause cause,
                    std::span<const Variation> variations, bool combines) {
  const auto count = combines ? all.size() : 1;
  for (const Variation& variation : variations) {
    for (std::size_t index = 0; index < count; ++index) {
      Hypothesis changed = all[index];
      changed.causes.insert(cause);
      variation.apply(changed);
      all.push_back(changed);
    }
  }
}

Hypotheses::Hypotheses(const Subject& subject, Traits seen, Causes allowed) : subject_(subject) {
  Causes plausible = plausible_causes(allowed, seen);
  // The canary runs in binary32 and binary64, so it says nothing of how 16 bits are evaluated.
  if (subject.format->width <= 16) {
    plausible = plausible | (allowed & Causes{excess_precision});
  }
  for (const auto& hypothesis : all_hypotheses(subject, seen)) {
    ((hypothesis.causes - plausible).empty() ? likely_ : unlikely_).push_back(hypothesis);
  }
  // Flushing mimics many other causes near zero, and the canary tests for it directly.
  if (!seen.contains(Trait::flushing)) {
    std::ranges::stable_partition(unlikely_, [](const Hypothesis& one) {
      return (one.causes & Causes{flushed_input, flushed_result}).empty();
    });
  }
}

Causes Hypotheses::replay_likely(std::span<const Bits> operands, const Expected& expected,
                                 Bits got) const {
  return first_to_give(likely_, operands, expected, got);
}

Causes Hypotheses::replay_unlikely(std::span<const Bits> operands, const Expected& expected,
                                   Bits got) const {
  return first_to_give(unlikely_, operands, expected, got);
}

void Hypotheses::rule_out(Cause cause, std::span<const Bits> operands, const Expected& expected,
                          Bits got) {
  std::erase_if(unlikely_, [&](const Hypothesis& one) {
    return one.causes.contains(cause) && first_to_give({one}, operands, expected, got).empty();
  });
}

Causes Hypotheses::first_to_give(const std::vector<Hypothesis>& hypotheses,
                                 std::span<const Bits> operands, const Expected& expected,
                                 Bits got) const {
  const Format& result_format = subject_.result_format();
  // In a single operation flushing needs something to flush. Seeing that first spares a second
  // evaluation of a slow function for each of its ordinary last-place errors.
  const bool may_flush = is_compound(subject_.operation->family) ||
                         expected.exact.is_below_normal(result_format) ||
                         has_subnormal(*subject_.format, operands);
  for (const auto& [causes, formula, fusion, departures, rounding, tensor_core] : hypotheses) {
    if (tensor_core != nullptr) {
      const auto [bits, narrowed] = on_tensor_core(*tensor_core, operands);
      if (same_but_for_payload(f32, bits, got)) {
        return narrowed ? causes : causes - Causes{narrowed_operands};
      }
    } else if (may_flush || (causes & Causes{flushed_input, flushed_result}).empty()) {
      const Subject rounded{subject_.operation, subject_.format, rounding};
      if (same_but_for_payload(result_format, replay(rounded, formula, departures, operands),
                               got)) {
        return causes;
      }
    }
  }
  return {};
}

bool has_subnormal(const Format& format, std::span<const Bits> operands) {
  return !format.is_integer() && std::ranges::any_of(operands, [&](Bits operand) {
    return decode(format, operand).is_below_normal(format);
  });
}

}  // namespace ulpscope
