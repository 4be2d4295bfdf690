#include "src/commands/audit/causes/diagnosis.h"

#include <algorithm>

#include "src/commands/audit/causes/replayed_causes.h"
#include "src/commands/audit/causes/source_difference.h"
#include "src/program/replay/trace_reading.h"

namespace ulpscope::audit {
namespace {

using Builds = std::array<Build*, 2>;

/// Whether another line has a test such as isnan, which leaves no step in a trace.
bool classifies_elsewhere(const ir::Program& program, const ir::Site& site) {
  return std::ranges::any_of(program.functions, [&](const ir::Function& function) {
    return std::ranges::any_of(function.instructions, [&](const ir::Instruction& one) {
      return one.opcode == ir::Opcode::classify && one.site.line != site.line;
    });
  });
}

class Diagnoser {
 public:
  Diagnoser(const Pair& pair, WordSpan point, const std::array<SourceVariant, 2>& variants)
      : function_(pair.function), builds_(pair.builds), point_(point), variants_(variants) {
    auto answers = pair.run(only(point), full_patience);
    gap_ = gap_between(function_.outputs, answers[0], answers[1], 0, pair.compared);
    for (const int side : {0, 1}) {
      const Answers& kept = answers_[builds_[side]] = std::move(answers[side]);
      if (builds_[side]->recipe().is_cpu()) {
        of_cpus_.push_back(&kept);
      }
    }
  }

  Reasons conclude() {
    // A known variant says more than that the sources differ.
    sources_ = variants_[0] != variants_[1]
                   ? SourceComparison{{&function_, &function_}}
                   : compare_sources(function_, builds_, point_, gap_.output);
    for (const int side : {0, 1}) {
      if (sources_.functions[side]->program) {
        written_[side] = sources_.functions[side]->replay(point_);
      }
    }
    Reasons reasons = by_replay(builds_);
    if (sources_.changes_result) {
      sources_.reason->is_replayed = is_replayed_;
      reasons.insert(reasons.begin(), *sources_.reason);
    }
    reasons = reasons.empty() ? by_one_switch() : reasons;
    reasons = reasons.empty() ? by_all_switches() : reasons;
    for (Reason& reason : reasons) {
      if (reason.program == nullptr && sources_.functions[reason.side]->program) {
        reason.program = &*sources_.functions[reason.side]->program;
      }
    }
    // The same value as written may come from other lines, which compilers treat otherwise.
    if (sources_.reason && !sources_.changes_result) {
      std::erase_if(reasons, [](const Reason& one) { return one.cause == Cause::unexplained; });
      if (reasons.empty() || std::ranges::any_of(reasons, [&](const Reason& one) {
            return one.site && sources_.own_sites[one.side].contains(*one.site);
          })) {
        reasons.insert(reasons.begin(), *sources_.reason);
      }
    }
    return reasons;
  }

 private:
  const Answers& answer_of(Build* build) {
    if (!answers_.contains(build)) {
      answers_[build] = build->run(only(point_), full_patience, of_cpus_);
    }
    return answers_[build];
  }

  bool differ(Build* a, Build* b) {
    return static_cast<bool>(gap_between(function_.outputs, answer_of(a), answer_of(b), 0,
                                         {gap_.output, gap_.output + 1}));
  }

  /// Two builds that both have no result do not count.
  bool agree(const Builds& builds) {
    return answer_of(builds[0]).finished(0) && answer_of(builds[1]).finished(0) &&
           !differ(builds[0], builds[1]);
  }

  /// A replay knows nothing of vector routines, and could match what they give only by chance.
  bool has_vector_result(Build* build) {
    return std::ranges::any_of(switches_of(*build), [&](const FlagSwitch& one) {
      return !one.routines.empty() && differ(build, &build->control(one.off));
    });
  }

  /// A replay whose switch does nothing gave the right bits by chance. But GCC moves a division out
  /// of a loop, as a reciprocal, under a wider flag; `reason` then takes that one's switch.
  bool is_confirmed(Reason& reason, Build& build) {
    if (!reason.flag_switch || differ(&build, &build.control(reason.flag_switch->off))) {
      return true;
    }
    // CUDA's intrinsic did run, even where the library's function would give the same bits.
    if (reason.cause == Cause::fast_function && build.description().toolchain == Toolchain::nvrtc) {
      reason.flag_switch.reset();
      return true;
    }
    if (reason.cause != Cause::reciprocal) {
      return false;
    }
    reason.flag_switch = confirming_switch(build, Cause::fast_function);
    return reason.flag_switch && differ(&build, &build.control(reason.flag_switch->off));
  }

  Reasons by_replay(const Builds& builds) {
    std::array<std::optional<Replay>, 2> replays;
    for (const int side : {1, 0}) {
      const Answers& answer = answer_of(builds[side]);
      if (written_[side] && answer.finished(0) && !has_vector_result(builds[side])) {
        replays[side] = replay_giving(*sources_.functions[side], *builds[side], point_,
                                      answer.words(0), gap_.output, variants_[side]);
      }
      if (!replays[side]) {
        return {};
      }
    }
    if (variants_[0].reverses_arrays != variants_[1].reverses_arrays) {
      return {{.cause = Cause::order_dependent,
               .side = variants_[1].reverses_arrays ? 1 : 0,
               .is_replayed = true}};
    }
    auto reasons = replayed_causes({&*replays[0], &*replays[1]}, point_, gap_.output);
    const bool is_refuted = !reasons || !std::ranges::all_of(*reasons, [&](Reason& one) {
      return is_confirmed(one, *builds[one.side]);
    });
    is_replayed_ = !is_refuted;
    return is_refuted ? Reasons{} : *reasons;
  }

  bool is_as_written(int side) {
    const Answers& answer = answer_of(builds_[side]);
    return written_[side] && !written_[side]->run.stop && answer.finished(0) &&
           !gap_between(function_.outputs, written_[side]->run.outputs, answer.words(0),
                        {gap_.output, gap_.output + 1});
  }

  /// Without a program, only the inputs and the results are known.
  ValuesMet values_met(int side) {
    ValuesMet met;
    if (written_[side]) {
      for (const TracedValue& traced : written_[side]->values) {
        if (!traced.is_decision()) {
          met.add(traced.value);
        }
      }
    }
    function_.domain.for_each_word(point_, [&](const Input& input, std::size_t word) {
      if (!input.format->is_integer()) {
        met.add(decode(*input.format, point_[word]));
      }
    });
    const Format& format = *function_.outputs[gap_.output].format;
    const Answers& other = answer_of(builds_[1 - side]);
    if (other.finished(0) && !format.is_integer()) {
      met.add(decode(format, other.word(0, gap_.output)));
    }
    return met;
  }

  /// Whether zeros in place of the subnormal inputs change nothing for a build that flushes, and
  /// do change the result once `off` keeps it from flushing.
  bool flushes_an_input(Build& build, const FlagChange& off) {
    Words zeroed(point_.begin(), point_.end());
    function_.domain.for_each_word(point_, [&](const Input& input, std::size_t word) {
      const Format& format = *input.format;
      if (!format.is_integer() && decode(format, zeroed[word]).is_below_normal(format)) {
        zeroed[word] &= Bits{1} << (format.width - 1);
      }
    });
    const auto changes = [&](Build& one) {
      return static_cast<bool>(gap_between(function_.outputs, answer_of(&one),
                                           one.run(only(zeroed), full_patience, of_cpus_), 0,
                                           {gap_.output, gap_.output + 1}));
    };
    return !changes(build) && changes(build.control(off));
  }

  /// What it shows that this switch changed the result. That is `unexplained` if the switch's own
  /// cause has nothing here to act on.
  Reason switched(int side, const FlagSwitch& flag_switch) {
    Reason reason{.cause = flag_switch.cause,
                  .side = side,
                  .call = flag_switch.call,
                  .flag_switch = flag_switch};
    // The textbook formula for complex division also differs where nothing overflows.
    if (reason.cause == Cause::class_change && gap_.kind != Gap::Kind::class_change) {
      reason.cause = Cause::approximation;
    }
    const auto& written = written_[side];
    const bool is_traced = written && !written->run.stop;
    if (is_traced) {
      const Ancestry ancestry(*written, gap_.output);
      reason.cause = ancestry.refined(reason.cause);
      // A CPU's estimates have a narrower switch, and this one allows many other rewrites.
      if (flag_switch.is_wide && reason.cause == Cause::approximation &&
          builds_[side]->recipe().is_cpu()) {
        return {.cause = Cause::unexplained, .side = side, .flag_switch = flag_switch};
      }
      reason.site = ancestry.only_site_for(reason.cause, reason.call);
      if (reason.cause == Cause::finite_math && reason.site &&
          classifies_elsewhere(*sources_.functions[side]->program, *reason.site)) {
        reason.site.reset();
      }
    } else if (reason.cause == Cause::flushed_result &&
               flushes_an_input(*builds_[side], flag_switch.off)) {
      reason.cause = Cause::flushed_input;
    }
    const bool has_nothing_to_change = is_traced && !has_step_for(*written, reason.cause);
    if (has_nothing_to_change || !values_met(side).leave_room_for(reason.cause)) {
      return {.cause = Cause::unexplained, .side = side, .flag_switch = flag_switch};
    }
    return reason;
  }

  Reasons by_one_switch() {
    for (const int side : {1, 0}) {
      for (const FlagSwitch& flag_switch : switches_of(*builds_[side])) {
        if (flag_switch.is_wide) {
          continue;
        }
        Builds changed = builds_;
        changed[side] = &builds_[side]->control(flag_switch.off);
        if (!changed[side]->failure().empty() || !agree(changed)) {
          continue;
        }
        if (const Reason reason = switched(side, flag_switch); reason.cause != Cause::unexplained) {
          return {reason};
        }
      }
    }
    return {};
  }

  /// The switches of both builds, the narrow ones first. Many rewrites also need permission to
  /// ignore the sign of zero, so that comes late unless the results differ in just that.
  std::vector<FlagSwitch> switches_in_turn() const {
    std::vector<FlagSwitch> all;
    for (const int side : {1, 0}) {
      for (const FlagSwitch& one : switches_of(*builds_[side])) {
        all.emplace_back(one).side = side;
      }
    }
    std::ranges::stable_sort(all, {}, [&](const FlagSwitch& one) {
      const bool is_late = one.cause == Cause::signed_zero && gap_.kind != Gap::Kind::zero_sign;
      return std::tuple(one.is_wide, is_shared(one.side, one),
                        one.is_wide && one.cause == Cause::fast_function, is_late);
    });
    return all;
  }

  bool is_shared(int side, const FlagSwitch& flag_switch) const {
    return confirming_switch(*builds_[1 - side], flag_switch.cause).has_value();
  }

  /// A switch counts if it changes the result, once the earlier ones are off.
  Reasons by_all_switches() {
    Reasons reasons;
    std::optional<Reason> unexplained_change;
    Builds plainer = builds_;
    const auto run_control = [&](const FlagSwitch& one, const FlagChange& all_off) {
      Build* control = &builds_[one.side]->control(all_off);
      if (!control->failure().empty()) {
        return AfterControl::turn_on_again;
      }
      if (differ(plainer[one.side], control)) {
        const Reason reason = switched(one.side, one);
        if (reason.cause == Cause::unexplained) {
          unexplained_change = unexplained_change.value_or(reason);
          return AfterControl::turn_on_again;
        }
        reasons.push_back(reason);
      } else if (one.is_wide) {
        return AfterControl::turn_on_again;
      }
      plainer[one.side] = control;
      return agree(plainer) ? AfterControl::stop : AfterControl::keep_off;
    };
    if (turn_off_in_turn(switches_in_turn(), run_control)) {
      return without_shared_causes(reasons);
    }
    const auto rest = plainer == builds_ ? Reasons{} : by_replay(plainer);
    reasons.insert(reasons.end(), rest.begin(), rest.end());
    if (rest.empty()) {
      reasons.push_back(
          unexplained_change.value_or(Reason{Cause::unexplained, is_as_written(1) ? 0 : 1}));
    }
    return reasons;
  }

  /// A cause that both builds have alike changes their results, and yet is not why they differ.
  Reasons without_shared_causes(Reasons reasons) {
    for (const Reason& shared : Reasons(reasons)) {
      if (!is_shared(shared.side, *shared.flag_switch)) {
        continue;
      }
      Reasons others = reasons;
      std::erase_if(others, [&](const Reason& one) {
        return one.flag_switch->cause == shared.flag_switch->cause;
      });
      std::array<FlagChange, 2> off;
      for (const Reason& one : others) {
        off[one.side] = combined(off[one.side], one.flag_switch->off);
      }
      if (!others.empty() && agree({&builds_[0]->control(off[0]), &builds_[1]->control(off[1])})) {
        reasons = others;
      }
    }
    return reasons;
  }

  const AuditedFunction& function_;
  Builds builds_;
  WordSpan point_;
  std::array<SourceVariant, 2> variants_;
  Gap gap_;
  std::map<Build*, Answers> answers_;
  std::vector<const Answers*> of_cpus_;
  SourceComparison sources_;
  std::array<std::optional<ReplayTrace>, 2> written_;  // Of the source that each side compiles.
  bool is_replayed_ = false;
};

}  // namespace

Reasons diagnose(const Pair& pair, WordSpan point, const std::array<SourceVariant, 2>& variants) {
  return Diagnoser(pair, point, variants).conclude();
}

std::optional<std::pair<int, std::string>> deciding_flag(const Pair& pair, WordSpan point) {
  for (const int side : {1, 0}) {
    for (const auto& flag : own_flags(*pair.builds[side], *pair.builds[1 - side])) {
      std::array<FlagChange, 2> changes;
      changes[side].removed = {flag};
      if (const Pair without = pair.changed(changes); without.works() && !without.gap(point)) {
        return std::pair(side, flag);
      }
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::audit
