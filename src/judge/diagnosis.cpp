#include "src/judge/diagnosis.h"

#include <algorithm>
#include <set>

#include "reference/measures.h"
#include "src/judge/bounds.h"
#include "src/judge/hypotheses.h"
#include "src/judge/opencl_flushing.h"
#include "src/judge/tensor_allowance.h"

namespace ulpscope {
namespace {

using enum Cause;

/// Takes the open cases through one sort of evidence after another, the cheapest first.
class Diagnoser {
 public:
  Diagnoser(const Batch& batch, const BitArray& results, std::vector<std::size_t> open,
            const JudgedTarget& target)
      : batch_(batch),
        subject_(batch.subject),
        results_(results),
        target_(target),
        open_(std::move(open)),
        allowed_(target.documentation->allowed_for(subject_)),
        hypotheses_(subject_, target.traits, allowed_),
        is_function_(is_approximated(subject_.operation->family)),
        accuracy_(
            accuracy_of(target.substitute != nullptr ? *target.substitute : *subject_.operation)) {
    diagnosis_.was_substituted = target.substitute != nullptr;
    if (diagnosis_.was_substituted || subject_.operation->family == Family::intrinsic) {
      own_error_ = fast_function;
    }
  }

  Diagnosis conclude() {
    settle([&](const Case& one) { return explained(one, results_[one.index]); });
    turn_switches_off();
    if (on_opencl() && allowed_.contains(flushed_result)) {
      settle([&](const Case& one) {
        return flushing_that_opencl_allows(subject_, one.operands, results_[one.index]);
      });
    }
    test_for_unfused_fma();
    settle([&](const Case& one) {
      const auto causes =
          hypotheses_.replay_unlikely(one.operands, one.expected, results_[one.index]);
      return causes.empty() ? by_appearance(one) : causes;
    });
    return std::move(diagnosis_);
  }

 private:
  struct Case {
    std::size_t index;
    std::span<const Bits> operands;
    const Expected& expected;
  };

  Accuracy accuracy_of(const Operation& operation) const {
    // Vendors state their bounds for rounding to nearest.
    return subject_.rounding != Rounding::nearest && is_function_
               ? Accuracy{}
               : target_.documentation->accuracy_of(operation.name, *subject_.format);
  }

  /// Closes each open case for which `find_causes` has an answer.
  template <class FindCauses>
  void settle(const FindCauses& find_causes) {
    std::vector<Bits> operands(batch_.cases.arity());
    std::erase_if(open_, [&](std::size_t index) {
      for (std::size_t position = 0; position < operands.size(); ++position) {
        operands[position] = batch_.cases.operand(index, position);
      }
      const Case one{index, operands, batch_.expected[index]};
      const Causes causes = find_causes(one);
      if (!causes.empty()) {
        diagnosis_.explanations.push_back({index, causes, undocumented(one, causes)});
      }
      return !causes.empty();
    });
  }

  /// An unfused fma and one that is rounded twice often give the same wrong bits. The cases that
  /// came out right tell them apart, since the unfused one gets far more of them wrong.
  void test_for_unfused_fma() {
    if (open_.empty() || subject_.operation->name != "fma") {
      return;
    }
    for (std::size_t index = 0; index < batch_.cases.size(); ++index) {
      const Expected& expected = batch_.expected[index];
      if (results_[index] == expected.rounded.bits) {
        hypotheses_.rule_out(unfused_fma, batch_.cases.operands(index), expected, results_[index]);
      }
    }
  }

  bool on_opencl() const { return target_.documentation->toolchain() == Toolchain::opencl; }

  bool within_bound(const Case& one, Bits got) const {
    const auto allows = [&](Bits bits) {
      return accuracy_.allows(subject_, one.operands, one.expected, bits);
    };
    if (allows(got)) {
      return true;
    }
    // An error within the bound may take a result just below the normal range, to be flushed.
    const Format& format = subject_.result_format();
    const Real value = decode(format, got);
    return target_.traits.contains(Trait::flushing) && allowed_.contains(flushed_result) &&
           value.is_zero() &&
           allows(from_steps(format, value.negative, low_bits(format.fraction_bits)));
  }

  bool is_left_to_tensor_cores(const Case& one) const {
    const Format* narrowed = narrowing_seen(target_.traits);
    return target_.capability != 0 && subject_.operation->family == Family::matrix &&
           narrowed != nullptr && allowed_.contains(truncated_accumulation) &&
           product_may_depart_from_model(target_.capability, *narrowed, one.operands,
                                         results_[one.index]);
  }

  Causes undocumented(const Case& one, Causes causes) const {
    if (is_left_to_tensor_cores(one)) {
      return {};
    }
    // In a function, these name the error itself, so its bound applies. Approximate division
    // inside a function, or a host compiler's inlined version of one, has no bound of its own.
    Causes bounded = is_function_ ? Causes{own_error_, class_change} : Causes{approximation};
    if (on_opencl()) {  // Its bounds hold however the result is computed.
      bounded = bounded | (allowed_ & Causes{approximation, reciprocal, fast_function});
    }
    const Causes excused = is_function_ ? allowed_ | bounded : allowed_;
    // Stating no bound leaves the size of an error open, but not whether there is a result.
    const Bits got = results_[one.index];
    const bool exchanges_nan = is_function_ && decode(subject_.result_format(), got).is_nan() !=
                                                   one.expected.exact.is_nan();
    const bool breaks_bound =
        !(causes & bounded).empty() &&
        ((exchanges_nan && causes.contains(class_change)) || !within_bound(one, got));
    // NVIDIA warns that its intrinsics treat special cases differently.
    const Causes special =
        own_error_ == fast_function ? Causes{class_change, signed_zero} : Causes{};
    return ((causes - excused) | (breaks_bound ? causes & bounded : Causes{})) - special;
  }

  /// What can be said from the values alone.
  Causes by_appearance(const Case& one, std::optional<Bits> instead = std::nullopt) const {
    const Format& format = subject_.result_format();
    const Bits got = instead.value_or(results_[one.index]);
    if (same_value(format, got, one.expected.rounded.bits)) {
      if (((got ^ one.expected.rounded.bits) & ~format.sign_mask()) != 0 &&
          !decode(format, got).is_nan()) {
        return {unexplained};  // Bits that the format leaves unused.
      }
      return {subject_.operation->family == Family::selection ? either_zero : signed_zero};
    }
    if (!decode(format, got).is_finite() ||
        !decode(format, one.expected.rounded.bits).is_finite()) {
      return {class_change};
    }
    if (is_function_) {
      return {own_error_};
    }
    // Such a kernel is nothing but the call, so no other code can have made the error.
    if (subject_.operation->provider == Provider::c_library &&
        subject_.operation->family != Family::conversion) {
      return {exact_function_wrong};
    }
    // Many an OpenCL device has no correctly rounded division to switch to.
    return {on_opencl() && !accuracy_.bounds.empty() ? approximation : unexplained};
  }

  /// The causes of `got` that need no experiment, or none.
  Causes explained(const Case& one, Bits got) const {
    if (const auto causes = hypotheses_.replay_likely(one.operands, one.expected, got);
        !causes.empty()) {
      return causes;
    }
    const auto apparent = by_appearance(one, got);
    const bool is_ordinary = apparent == Causes{either_zero} ||
                             (apparent == Causes{own_error_} && within_bound(one, got));
    return is_ordinary ? apparent : Causes{};
  }

  void turn_switches_off() {
    if (open_.empty() || !target_.rerun_with) {
      return;
    }
    const auto switches =
        switches_for(*target_.documentation, subject_, target_.traits, target_.vector_math);
    turn_off_in_turn(switches, [&](const FlagSwitch& switched, const FlagChange& all_off) {
      const auto control = target_.rerun_with(all_off);
      if (!control) {
        return AfterControl::turn_on_again;
      }
      settle([&](const Case& one) {
        return is_cured(one, (*control)[one.index]) ? shown_by(switched.cause, one) : Causes{};
      });
      return open_.empty() ? AfterControl::stop : AfterControl::keep_off;
    });
  }

  /// A switch may cure a case on which its own cause cannot act, because a fast version needs
  /// that permission too. No later switch can then be the cure.
  Causes shown_by(Cause switched, const Case& one) {
    ValuesMet met;
    for (const Bits operand : one.operands) {
      met.add(decode(*subject_.format, operand));
    }
    met.add(decode(subject_.result_format(), one.expected.rounded.bits));
    const Cause cause = refined(switched, one);
    if (!met.leave_room_for(cause)) {
      already_cured_.insert(one.index);
    }
    const bool is_shown = switched == fast_function || !already_cured_.contains(one.index);
    return is_shown ? Causes{cause} : Causes{};
  }

  bool is_cured(const Case& one, Bits control) const {
    return same_but_for_payload(subject_.result_format(), control, one.expected.rounded.bits) ||
           !explained(one, control).empty();
  }

  Cause refined(Cause cause, const Case& one) const {
    if (cause == flushed_result && has_subnormal(*subject_.format, one.operands)) {
      return flushed_input;
    }
    // OpenCL has no switch for estimates alone, and LLVM makes them only under finite math.
    const auto is_finite = [&](Bits bits) { return decode(*subject_.format, bits).is_finite(); };
    if (cause == finite_math && on_opencl() &&
        (is_function_ || subject_.operation->family == Family::arithmetic) &&
        std::ranges::all_of(one.operands, is_finite) && one.expected.exact.is_finite()) {
      cause = fast_function;
    }
    return cause == fast_function && !is_function_ ? approximation : cause;
  }

  const Batch& batch_;
  const Subject& subject_;
  const BitArray& results_;
  const JudgedTarget& target_;
  std::vector<std::size_t> open_;
  std::set<std::size_t> already_cured_;
  Causes allowed_;
  Hypotheses hypotheses_;
  bool is_function_;
  Accuracy accuracy_;
  Cause own_error_ = math_library;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose(const Batch& batch, const BitArray& results, std::vector<std::size_t> indices,
                   const JudgedTarget& target) {
  return indices.empty() ? Diagnosis{}
                         : Diagnoser(batch, results, std::move(indices), target).conclude();
}

}  // namespace ulpscope
