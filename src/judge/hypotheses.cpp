#include "src/judge/hypotheses.h"

#include <algorithm>
#include <array>

#include "reference/measures.h"
#include "src/judge/documentation.h"
#include "src/judge/rewrites.h"

namespace ulpscope {
namespace {

using enum Cause;

/// Adds to `all` a copy of each of its members as changed by each of `changes`.
template <class Changes, class Apply>
void combine(std::vector<Hypothesis>& all, Cause cause, const Changes& changes,
             const Apply& apply) {
  const auto count = all.size();
  for (const auto& change : changes) {
    for (std::size_t index = 0; index < count; ++index) {
      auto changed = all[index];
      changed.causes.insert(cause);
      apply(changed, change);
      all.push_back(changed);
    }
  }
}

std::vector<const Format*> wider_formats(const Subject& subject) {
  std::vector<const Format*> wider;
  if (subject.operation->family == Family::arithmetic || is_compound(subject.operation->family) ||
      subject.operation->family == Family::conversion) {
    const auto precision = subject.result_format().precision;
    std::ranges::copy_if(std::array{&f80, &f64, &f32}, std::back_inserter(wider),
                         [&](const Format* format) { return format->precision > precision; });
  }
  return subject.result_format().is_integer() ? std::vector<const Format*>{} : wider;
}

std::vector<Hypothesis> all_hypotheses(const Subject& subject, Traits seen) {
  const Hypothesis as_written{.formula = subject.operation->formula, .rounding = subject.rounding};
  std::vector all{as_written};
  const auto add = [&](Cause cause) -> Hypothesis& {
    all.push_back(as_written);
    all.back().causes = {cause};
    return all.back();
  };
  for (const auto& [cause, formula] : rewrites_of(subject)) {
    add(cause).formula = formula;
  }
  for (const Format* wider : wider_formats(subject)) {
    add(excess_precision).departures.intermediate = wider;
  }
  if (subject.rounding != Rounding::nearest) {
    combine(all, missing_rounding_mode, std::array{Rounding::nearest},
            [](Hypothesis& changed, Rounding rounding) { changed.rounding = rounding; });
  }
  const Format* narrowed =
      subject.operation->family == Family::matrix ? narrowing_seen(seen) : nullptr;
  if (narrowed != nullptr) {
    combine(
        all, narrowed_operands, std::array{narrowed},
        [](Hypothesis& changed, const Format* format) { changed.departures.narrowed = format; });
  }
  combine(all, flushed_result,
          std::array{ResultFlush::after_rounding, ResultFlush::before_rounding},
          [](Hypothesis& changed, ResultFlush when) { changed.departures.flush_results = when; });
  combine(all, flushed_input, std::array{true},
          [](Hypothesis& changed, bool flush) { changed.departures.flush_inputs = flush; });
  for (const TensorCore& core : known_tensor_cores()) {
    if (core.input == narrowed) {
      add(truncated_accumulation).tensor_core = &core;
      all.back().causes.insert(narrowed_operands);
    }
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

Hypotheses::Hypotheses(const Subject& subject, Traits seen, Causes allowed) : subject_(subject) {
  // The canary runs in binary32 and binary64, so it says nothing of how 16 bits are evaluated.
  Causes visible{flushed_input, flushed_result, contraction};
  if (subject.format->width > 16) {
    visible.insert(excess_precision);
  }
  const Causes plausible = (allowed - visible) | causes_of(seen);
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

Causes Hypotheses::first_to_give(const std::vector<Hypothesis>& hypotheses,
                                 std::span<const Bits> operands, const Expected& expected,
                                 Bits got) const {
  const Format& result_format = subject_.result_format();
  // In a single operation flushing needs something to flush. Seeing that first spares a second
  // evaluation of a slow function for each of its ordinary last-place errors.
  const bool may_flush = is_compound(subject_.operation->family) ||
                         expected.exact.is_below_normal(result_format) ||
                         has_subnormal(*subject_.format, operands);
  for (const auto& [causes, formula, departures, rounding, tensor_core] : hypotheses) {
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

const Format* narrowing_seen(Traits seen) {
  for (const auto& [trait, format] : {std::pair{Trait::tf32_operands, &tf32},
                                      {Trait::f16_operands, &f16},
                                      {Trait::bf16_operands, &bf16}}) {
    if (seen.contains(trait)) {
      return format;
    }
  }
  return nullptr;
}

bool has_subnormal(const Format& format, std::span<const Bits> operands) {
  return !format.is_integer() && std::ranges::any_of(operands, [&](Bits operand) {
    return decode(format, operand).is_below_normal(format);
  });
}

}  // namespace ulpscope
