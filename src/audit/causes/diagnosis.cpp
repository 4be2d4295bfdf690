#include "src/audit/causes/diagnosis.h"

#include <algorithm>

#include "src/audit/replay/trace_reading.h"

namespace ulpscope {
namespace {

using Reasons = std::vector<Reason>;

class Investigation {
 public:
  Investigation(const Pair& pair, WordSpan point, const std::array<SourceVariant, 2>& variants)
      : pair_(pair), function_(pair.function), point_(point), variants_(variants) {}

  Reasons conclude() {
    Reasons reasons = by_replay(pair_);
    reasons = reasons.empty() ? by_one_switch() : reasons;
    reasons = reasons.empty() ? by_all_switches() : reasons;
    return reasons.empty() ? Reasons{{Cause::unexplained, 1}} : reasons;
  }

 private:
  bool differ(Build& a, Build& b) const {
    return static_cast<bool>(Pair{function_, {&a, &b}}.gap(point_));
  }

  Reasons by_replay(const Pair& pair) const {
    const auto answers = pair.run(only(point_), full_patience);
    std::array<std::optional<ReplayTrace>, 2> traces;
    for (const int side : {1, 0}) {
      if (function_.program && answers[side].finished(0)) {
        traces[side] = replay_giving(function_, *pair.builds[side], point_, answers[side].words(0),
                                     variants_[side]);
      }
      if (!traces[side]) {
        return {};
      }
    }
    if (variants_[0].reverses_arrays != variants_[1].reverses_arrays) {
      return {{.cause = Cause::order_dependent,
               .side = variants_[1].reverses_arrays ? 1 : 0,
               .is_replayed = true}};
    }
    Reasons reasons;
    for (const auto& [side, cause, step] : partings(*traces[0], *traces[1])) {
      const bool is_call = step.instruction != nullptr &&
                           is_approximated(step.instruction->operation->family) &&
                           (facts_of(cause).kind == Kind::math_library ||
                            cause == Cause::fast_function || cause == Cause::constant_folding);
      Reason reason{cause, side, step.site, is_call ? step.instruction->operation->name : "", true};
      if (std::ranges::none_of(reasons, [&](const Reason& old) {
            return old.side == reason.side && old.key() == reason.key();
          })) {
        reasons.push_back(reason);
      }
    }
    // Among many hypotheses one may give the right bits by chance. Then its switch does nothing.
    for (Reason& reason : reasons) {
      Build& build = *pair.builds[reason.side];
      reason.liberty = reason.cause == Cause::constant_folding
                           ? Liberty{reason.cause, "-fbuiltin", {{"-fno-builtin"}}}
                           : liberty_for(build, reason.cause);
      Build& control = reason.liberty ? build.control(reason.liberty->off) : build;
      reason.liberty = control.failure().empty() ? reason.liberty : std::nullopt;
      reason.is_replayed = !reason.liberty || differ(build, control);
    }
    std::erase_if(reasons, [](const Reason& reason) { return !reason.is_replayed; });
    return reasons;
  }

  Reason switched(int side, const Liberty& liberty) const {
    Reason reason{.cause = liberty.cause, .side = side, .liberty = liberty};
    if (function_.program) {
      const ReplayTrace written = function_.replay(point_);
      reason.site = only_site_for(written, liberty.cause);
      // No replay of a true reciprocal gave these bits, and the same leave lets a compiler use the
      // CPU's estimate of 1 / sqrt(x).
      if (reason.cause == Cause::reciprocal &&
          std::ranges::any_of(written.values, [&](const TracedValue& step) {
            return (step.is("rsqrt") ||
                    (step.is("div") && written.values[step.operands[1]].is("sqrt"))) &&
                   step.step.instruction->format == &f32;
          })) {
        reason.cause = Cause::approximation;
      }
    }
    bool has_subnormal = false;
    function_.domain.for_each_word(point_, [&](const Input& input, std::size_t word) {
      has_subnormal =
          has_subnormal || (!input.format->is_integer() &&
                            decode(*input.format, point_[word]).is_below_normal(*input.format));
    });
    if (reason.cause == Cause::flushed_result && has_subnormal) {
      reason.cause = Cause::flushed_input;
    }
    // The textbook formula for complex division also differs where nothing overflows.
    if (reason.cause == Cause::class_change && pair_.gap(point_).kind != Gap::Kind::class_change) {
      reason.cause = Cause::approximation;
    }
    return reason;
  }

  Reasons by_one_switch() const {
    const bool is_of_zeros = pair_.gap(point_).kind == Gap::Kind::zero_sign;
    for (const int side : {1, 0}) {
      // Many rewrites also need leave to ignore the sign of zero, which is then not their cause.
      auto liberties = liberties_of(*pair_.builds[side]);
      std::ranges::stable_partition(liberties, [&](const Liberty& one) {
        return is_of_zeros || one.cause != Cause::signed_zero;
      });
      for (const Liberty& liberty : liberties) {
        Build& control = pair_.builds[side]->control(liberty.off);
        if (control.failure().empty() && !differ(control, *pair_.builds[1 - side])) {
          return {switched(side, liberty)};
        }
      }
    }
    return {};
  }

  /// Each switch stays off while the next is tried, and counts if it changes the result.
  Reasons by_all_switches() const {
    Reasons reasons;
    Pair plainer = pair_;
    for (const int side : {1, 0}) {
      FlagChange off;
      for (const Liberty& liberty : liberties_of(*pair_.builds[side])) {
        Build& control = pair_.builds[side]->control(FlagChange(off) += liberty.off);
        if (!control.failure().empty()) {
          continue;
        }
        off += liberty.off;
        if (differ(*std::exchange(plainer.builds[side], &control), control)) {
          reasons.push_back(switched(side, liberty));
        }
        if (!plainer.gap(point_)) {
          return reasons;
        }
      }
    }
    const auto rest = plainer.builds == pair_.builds ? Reasons{} : by_replay(plainer);
    reasons.insert(reasons.end(), rest.begin(), rest.end());
    if (rest.empty()) {
      reasons.push_back({Cause::unexplained, 1});
    }
    return reasons;
  }

  const Pair& pair_;
  const AuditedFunction& function_;
  WordSpan point_;
  std::array<SourceVariant, 2> variants_;
};

}  // namespace

std::vector<Reason> diagnose(const Pair& pair, WordSpan point,
                             const std::array<SourceVariant, 2>& variants) {
  return Investigation(pair, point, variants).conclude();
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

}  // namespace ulpscope
