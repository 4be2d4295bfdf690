#include "src/commands/audit/causes/replayed_causes.h"

#include <algorithm>
#include <set>

#include "reference/measures.h"
#include "src/commands/audit/builds/gap.h"
#include "src/judge/diagnosis.h"
#include "src/program/replay/trace_reading.h"

namespace ulpscope::audit {
namespace {

using enum Cause;

constexpr std::uint64_t instructions_for_tracing = 4'000'000;

std::vector<Real> operands_of(const ReplayTrace& trace, const TracedValue& step) {
  std::vector<Real> operands;
  for (const auto number : step.inputs()) {
    operands.push_back(trace.values[number].value);
  }
  return operands;
}

/// check's verdict on the step, as if it were a case of one of check's own operations.
Causes judged_alone(const Replay& replay, const TracedValue& step) {
  Build& build = *replay.build;
  const Subject subject{step.step.instruction->operation, step.format};
  const auto operands = operands_of(replay.trace, step);
  const Format& format = subject.result_format();
  if (subject.operation->family == Family::conversion || replay.rules.registers != nullptr ||
      (build.recipe().is_cpu() && subject.operation->provider == Provider::cuda_library)) {
    return {};
  }
  std::vector<Bits> bits;
  std::ranges::transform(operands, std::back_inserter(bits),
                         [&](const Real& one) { return encode(*subject.format, one); });
  Cases cases(*subject.format, bits.size(), 1);
  cases.set(0, bits);
  const auto as_results = [&](const Real& value) {
    BitArray results(format, 1);
    results.set(0, encode(format, value));
    return results;
  };
  JudgedTarget target{&build.documentation(), build.traits()};
  target.rerun_with = [&](const FlagChange& change) -> std::optional<BitArray> {
    Build& control = build.control(change);
    const auto own = control.failure().empty()
                         ? control.own_result(*subject.operation, *subject.format, operands)
                         : std::nullopt;
    return own ? std::optional(as_results(*own)) : std::nullopt;
  };
  if (const Operation* fast = replay.rules.fast_calls ? fast_substitute(subject) : nullptr) {
    const auto own = build.own_result(*fast, *subject.format, operands);
    target.substitute = own && is_same(*own, step.value) ? fast : nullptr;
  }
  const auto found = diagnose(Batch(subject, 0, cases), as_results(step.value), {0}, target);
  return found.explanations.front().causes - Causes{unexplained};
}

/// The causes of a departure, in the words that the other commands have for the same bits.
Causes causes_at(const Replay& replay, const Divergence& divergence) {
  constexpr Causes of_one_operation{flushed_input, flushed_result, reciprocal,
                                    approximation, fast_function,  math_library};
  const TracedValue& step = replay.trace.values[divergence.number];
  const bool is_alone = of_one_operation.contains(divergence.cause) && step.format != nullptr &&
                        (divergence.cause == reciprocal ||
                         replay.rewrite_at(*step.step.instruction) == StepRewrite::none);
  const Causes causes = is_alone ? judged_alone(replay, step) : Causes{};
  return causes.empty() ? Causes{divergence.cause} : causes;
}

/// Whether the other build would have done the same with these operands.
bool is_shared(const Replay& own, const Replay& other, const Divergence& divergence) {
  const TracedValue& step = own.trace.values[divergence.number];
  if (step.step.instruction == nullptr) {
    return own.rules.single_literals == other.rules.single_literals;
  }
  const ir::Instruction& instruction = *step.step.instruction;
  const StepRewrite rewrite = own.rewrite_at(instruction);
  switch (divergence.cause) {
    case contraction:
    case reassociation:
    case reciprocal:
      return rewrite == other.rewrite_at(instruction);
    case flushed_input:
    case flushed_result:
      return own.rules.flush == other.rules.flush &&
             (!other.rules.flushes_only_binary32 || instruction.format == &f32);
    case excess_precision:
      return own.rules.registers != nullptr && own.rules.registers == other.rules.registers &&
             own.rules.assignments_round == other.rules.assignments_round;
    case approximation:
    case fast_function:
    case math_library: {
      const auto result = rewrite == StepRewrite::none && step.format != nullptr
                              ? other.build->own_result(*instruction.operation, *step.format,
                                                        operands_of(own.trace, step))
                              : std::nullopt;
      return result && is_same(*result, step.value);
    }
    default:
      return false;
  }
}

std::optional<FlagSwitch> working_switch(Build& build, Cause cause) {
  const auto found = confirming_switch(build, cause);
  return found && build.control(found->off).failure().empty() ? found : std::nullopt;
}

Reason reason_for(const Replay& replay, const Divergence& divergence, Cause cause) {
  const ir::Instruction* instruction = divergence.step.instruction;
  const bool is_call =
      instruction != nullptr && is_approximated(instruction->operation->family) &&
      !Causes{flushed_input, flushed_result, excess_precision, narrowed_operands}.contains(cause);
  Reason reason{cause, divergence.side, divergence.step.site,
                is_call ? instruction->operation->name : "", true};
  // The switch of class_change is for complex division only, and an intrinsic has none.
  if (is_call && instruction->operation->family == Family::intrinsic) {
    return reason;
  }
  reason.flag_switch = cause == class_change ? std::nullopt : working_switch(*replay.build, cause);
  if (!reason.flag_switch) {
    reason.flag_switch = working_switch(*replay.build, divergence.cause);
  }
  return reason;
}

class Reader {
 public:
  Reader(const std::array<const Replay*, 2>& replays, WordSpan point, std::size_t output)
      : replays_(replays), point_(point), output_(output) {}

  std::optional<Reasons> read() {
    auto found = all_divergences();
    std::erase_if(found, [&, seen = std::set<std::tuple<int, Cause, const ir::Instruction*>>{}](
                             const Divergence& one) mutable {
      const std::tuple identity(one.side, one.cause, one.step.instruction);
      return seen.contains(identity) ||
             is_shared(*replays_[one.side], *replays_[1 - one.side], one) ||
             !seen.insert(identity).second;
    });
    Reasons reasons;
    for (const Divergence& divergence : found) {
      const Replay& replay = *replays_[divergence.side];
      const Reason plain = reason_for(replay, divergence, divergence.cause);
      if (has(reasons, plain) || !changes_output(divergence)) {
        continue;
      }
      const bool may_be_chance =
          !replay.holds_nearby && replay.trace.values[divergence.number].format != nullptr &&
          (divergence.cause == excess_precision ||
           replay.rewrite_at(*divergence.step.instruction) != StepRewrite::none);
      if (may_be_chance && plain.flag_switch) {
        return std::nullopt;
      }
      causes_at(replay, divergence).for_each([&](Cause cause) {
        Reason reason = reason_for(replay, divergence, cause);
        reason.site = may_be_chance ? std::nullopt : reason.site;
        if (!has(reasons, reason)) {
          reasons.push_back(reason);
        }
      });
    }
    for (Reason& reason : reasons) {
      blame_the_decisive_step(reason, found);
    }
    return reasons;
  }

 private:
  static bool has(const Reasons& reasons, const Reason& reason) {
    return std::ranges::any_of(reasons, [&](const Reason& old) {
      return old.side == reason.side && old.key() == reason.key();
    });
  }

  /// Replays of two sources have no steps in common, so each is held against its own as written.
  std::vector<Divergence> all_divergences() const {
    const auto& [first, second] = replays_;
    if (first->function == second->function) {
      return divergences(first->trace, second->trace, output_);
    }
    auto all = divergences(first->trace, first->function->replay(point_), output_);
    std::ranges::copy(divergences(second->function->replay(point_), second->trace, output_),
                      std::back_inserter(all));
    return all;
  }

  /// Of several steps with one cause, the one to name is that without which the builds are closest.
  void blame_the_decisive_step(Reason& reason, std::span<const Divergence> found) {
    const Replay& replay = *replays_[reason.side];
    std::vector<const Divergence*> candidates;
    for (const Divergence& one : found) {
      if (one.side == reason.side && one.cause == reason.cause && one.step.site.line != 0 &&
          replay.trace.values[one.number].step.instruction != nullptr &&
          reason_for(replay, one, one.cause).key() == reason.key()) {
        candidates.push_back(&one);
      }
    }
    const auto named = std::ranges::find(candidates, reason.site,
                                         [](const Divergence* one) { return one->step.site; });
    if (candidates.size() < 2 || named == candidates.end() || !replay.holds_nearby ||
        replays_[1 - reason.side]->trace.run.stop) {
      return;
    }
    std::iter_swap(candidates.begin(), named);
    std::optional<Gap> least;
    for (const Divergence* one : candidates) {
      if (spent_ > instructions_for_tracing || (least && !*least)) {
        return;
      }
      const auto run = run_without(*one);
      if (run.stop || !differs_from(replay, run)) {
        continue;
      }
      const Gap left =
          gap_between(replay.function->outputs, run.outputs,
                      replays_[1 - reason.side]->trace.run.outputs, {output_, output_ + 1});
      if (!least || (left < *least && causes_at(replay, *one).contains(reason.cause))) {
        least = left;
        reason.site = one->step.site;
      }
    }
  }

  /// A step that merely comes before the output, or steers another, changes nothing.
  bool changes_output(const Divergence& divergence) {
    const Replay& replay = *replays_[divergence.side];
    if (replay.trace.values[divergence.number].step.instruction == nullptr) {
      return true;  // A literal, which is here because its value is used.
    }
    return spent_ <= instructions_for_tracing && differs_from(replay, run_without(divergence));
  }

  bool differs_from(const Replay& replay, const ir::Run& run) const {
    return run.stop ||
           !same_but_for_payload(*replay.function->outputs[output_].format, run.outputs[output_],
                                 replay.trace.run.outputs[output_]);
  }

  /// Replays again with that one instruction done as IEEE 754 says.
  ir::Run run_without(const Divergence& divergence) {
    const Replay& replay = *replays_[divergence.side];
    const TracedValue& step = replay.trace.values[divergence.number];
    ReplayRules rules = replay.rules;
    if (step.is_folded) {
      rules.folds_calls = false;
    } else if (step.step.instruction->opcode == ir::Opcode::to_integer) {
      rules.invalid_conversion = replays_[1 - divergence.side]->rules.invalid_conversion;
    } else {
      rules.exempt = step.step.instruction;
    }
    auto run = replay.function->replay(replay.point, rules).run;
    spent_ += run.instructions;
    return run;
  }

  std::array<const Replay*, 2> replays_;
  WordSpan point_;
  std::size_t output_;
  std::uint64_t spent_ = 0;
};

}  // namespace

std::optional<Reasons> replayed_causes(const std::array<const Replay*, 2>& replays, WordSpan point,
                                       std::size_t output) {
  return Reader(replays, point, output).read();
}

}  // namespace ulpscope::audit
