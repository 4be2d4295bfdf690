#include "src/commands/explain/target_walk.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/explain/parts.h"
#include "src/judge/hypotheses.h"
#include "src/judge/judge.h"
#include "src/targets/environment.h"

namespace ulpscope::explain {
namespace {

using enum Cause;

struct Verdict {
  Causes causes{};
  bool documented = true;
};

class Walk {
 public:
  Walk(const Calculation& calculation, const StandIn& stand_in, OperationBuild& build)
      : calculation_(calculation),
        parts_(parts_for(calculation, stand_in, *build.target())),
        as_written_(calculation.evaluate()),
        pattern_{find_operation("two_sum"), &calculation.format(), calculation.rounding()},
        build_(build) {
    // Under one subject, all the kernels are built as one module.
    for (const auto& part : parts_) {
      if (part) {
        build_.add(pattern_, part->kernel);
      }
    }
    for (const auto& value : as_written_) {
      values_.push_back(value.rounded.bits);
    }
  }

  Evaluation run(Environment& environment) {
    Evaluation outcome{build_.name(), std::string(name_of(build_.description().origin)), ""};
    std::optional<std::size_t> divergence;
    Flags flags = 0;
    for (const auto index : calculation_.steps()) {
      const Format& format = calculation_.format_of(index);
      if (parts_[index]) {
        const auto output = run_part(*parts_[index], {});
        values_[index] = output.results[0];
        outcome.uncertain = outcome.uncertain || output.is_uncertain(0);
        flags |= output.flags.empty() ? 0 : output.flags[0];
        if (!parts_[index]->is_chained && !output.flags.empty()) {
          flags = output.flags[0];
        }
      }
      outcome.steps.push_back(parts_[index] ? to_hex(format, values_[index]) : "");
      if (!divergence && !is_as_written(index, values_[index])) {
        divergence = index;
        outcome.parts_at = outcome.steps.size();
      }
    }
    outcome.got = outcome.steps.back();
    if (build_.description().has_exception_flags) {
      outcome.flags = describe_flags(flags);
    }
    if (outcome.uncertain) {
      outcome.notes.emplace_back(
          "the model cannot tell which product the compiler fuses, so a real GPU may differ");
    } else {
      report(divergence ? verdict_on(*divergence) : verdict_on_whole(), outcome);
    }
    if (parts_.back()->is_chained && build_.description().origin != Origin::exact) {
      outcome.notes.emplace_back(
          "it ran one operation at a time, so nothing could be fused or regrouped");
    }
    add_target(environment, build_);
    return outcome;
  }

 private:
  bool is_as_written(std::size_t index, Bits bits) const {
    return same_but_for_payload(calculation_.format_of(index), bits,
                                as_written_[index].rounded.bits);
  }

  Cases cases_for(const StepKernel& part) const {
    std::vector<Bits> operands(part.kernel.arity);
    std::ranges::transform(part.operands, operands.begin(),
                           [&](auto node) { return values_[node]; });
    return repeated_case(*part.kernel.operand, operands);
  }

  KernelOutput run_part(const StepKernel& part, const FlagChange& change) {
    return build_.module_of(pattern_, change).run(part.kernel, cases_for(part), true);
  }

  static void report(const Verdict& verdict, Evaluation& outcome) {
    outcome.documented = verdict.documented;
    verdict.causes.for_each([&](Cause cause) {
      outcome.causes.emplace_back(name_of(facts_of(cause).kind));
      outcome.notes.emplace_back(facts_of(cause).description);
    });
    outcome.causes.erase(std::unique(outcome.causes.begin(), outcome.causes.end()),
                         outcome.causes.end());
  }

  /// check's own verdict on one of its kernels, provided that it gives `got`.
  std::optional<Verdict> judged(const StepKernel& part, Bits got) const {
    OperationBuild alone(build_.recipe(), build_.target());
    alone.add(*part.subject, part.kernel);
    const Batch batch(*part.subject, 0, cases_for(part));
    const auto output = alone.run(batch.subject, batch.cases, !part.kernel.user);
    if (output.results[0] != got) {
      return std::nullopt;
    }
    const auto tally = judge(batch, output, alone.for_judging(batch));
    Verdict verdict;
    for (const auto& facts : all_causes()) {
      const auto& seen = tally.by_cause[static_cast<std::size_t>(facts.cause)];
      if (seen.count > 0 && facts.cause != no_flags) {
        verdict.causes.insert(facts.cause);
        verdict.documented = verdict.documented && seen.undocumented == 0;
      }
    }
    return verdict;
  }

  /// With the values as written, a NaN's bits or the flags may still deviate.
  Verdict verdict_on_whole() const {
    const StepKernel& whole = *parts_.back();
    return whole.subject && !whole.is_chained ? judged(whole, values_.back()).value_or(Verdict{})
                                              : Verdict{};
  }

  Verdict verdict_on(std::size_t index) {
    const StepKernel& part = *parts_[index];
    const auto subject = calculation_.subject_of(index);
    const StepKernel last{kernel_for(subject), calculation_.node(index).operands, subject};
    if (const auto verdict = judged(part.subject ? part : last, values_[index])) {
      return *verdict;
    }
    auto causes = by_replay(index);
    causes = causes.empty() ? by_experiment(index) : causes;
    return {causes, (causes - build_.documentation().allowed_for(pattern_)).empty()};
  }

  /// Tries only what the canary saw, or could not see: several causes often give the same bits.
  Causes by_replay(std::size_t index) {
    const Traits seen = build_.traits_for(pattern_);
    const Causes plausible = causes_of(seen);
    std::vector<Hypothesis> all(1);
    Variations fusions;
    for (const Fusion fusion : calculation_.fusions()) {
      fusions.push_back({[fusion](Hypothesis& changed) { changed.fusion = fusion; }});
    }
    if (plausible.contains(contraction)) {
      add_hypotheses(all, contraction, fusions, true);
    }
    const bool is_x87 = plausible.contains(excess_precision);
    if (is_x87 || (calculation_.format().width == 16 && build_.description().capability.empty())) {
      const Variation wider{
          [&](Hypothesis& changed) { changed.departures.intermediate = is_x87 ? &f80 : &f32; }};
      add_hypotheses(all, excess_precision, {&wider, 1}, true);
    }
    (plausible & Causes{flushed_input, flushed_result}).for_each([&](Cause cause) {
      const Variation likeliest = facts_of(cause).tests.replay.variations(pattern_, seen).front();
      add_hypotheses(all, cause, {&likeliest, 1}, true);
    });
    std::ranges::stable_sort(all, {}, [](const Hypothesis& one) { return one.causes.size(); });
    const auto found = std::ranges::find_if(all, [&](const Hypothesis& one) {
      return same_but_for_payload(calculation_.format_of(index), values_[index],
                                  calculation_.evaluate(one)[index].rounded.bits);
    });
    return found == all.end() ? Causes{} : found->causes;
  }

  Causes by_experiment(std::size_t index) {
    ValuesMet met;
    for (std::size_t node = 0; node <= index; ++node) {
      met.add(decode(calculation_.format_of(node), as_written_[node].rounded.bits));
    }
    auto switches = switches_for(build_.documentation(), pattern_, build_.traits_for(pattern_));
    std::erase_if(switches, [&](const FlagSwitch& one) { return !met.leave_room_for(one.cause); });
    Cause shown = unexplained;
    turn_off_in_turn(switches, [&](const FlagSwitch& one, const FlagChange& all_off) {
      if (!is_as_written(index, run_part(*parts_[index], all_off).results[0])) {
        return AfterControl::keep_off;
      }
      shown = one.cause;
      return AfterControl::stop;
    });
    return {shown};
  }

  const Calculation& calculation_;
  std::vector<std::optional<StepKernel>> parts_;
  std::vector<Expected> as_written_;
  Subject pattern_;  // Stands for any source text of several operations.
  OperationBuild& build_;
  std::vector<Bits> values_;  // Of each node, on the target.
};

}  // namespace

Cases repeated_case(const Format& format, std::span<const Bits> operands) {
  Cases cases(format, operands.size(), tile_rows * tile_columns);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    cases.set(index, operands);
  }
  return cases;
}

Evaluation walk_on_target(const Calculation& calculation, const StandIn& stand_in,
                          OperationBuild& build, Environment& environment) {
  return Walk(calculation, stand_in, build).run(environment);
}

}  // namespace ulpscope::explain
