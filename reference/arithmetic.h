#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "reference/rounding.h"

namespace ulpscope {

enum class ResultFlush : std::uint8_t {
  none,
  before_rounding,  // Whatever is below the smallest normal, even if it would round up to it.
  after_rounding,
};

/// Ways to leave IEEE 754 on purpose, so that a suspected cause can be replayed.
struct Departures {
  bool flush_inputs = false;
  ResultFlush flush_results = ResultFlush::none;
  const Format* intermediate = nullptr;  // Every step rounds to this wider format.
  const Format* narrowed = nullptr;      // Operands are first rounded to this format.
};

/// The steps from which formulas are built. Each returns MPFR's unrounded result, and `stored`
/// rounds one so that it can be the operand of the next.
class Arithmetic {
 public:
  Arithmetic(const Format& format, Rounding rounding, const Departures& departures = {});

  const Format& format() const { return *format_; }
  Rounding rounding() const { return rounding_; }

  Real add(const Real& a, const Real& b);
  Real sub(const Real& a, const Real& b);
  Real mul(const Real& a, const Real& b);
  Real div(const Real& a, const Real& b);
  Real fma(const Real& a, const Real& b, const Real& c);

  /// Calls an MPFR function. Defined in `arithmetic_apply.h`, which brings in MPFR's header.
  template <class Function, class... Operands>
  Real apply(Function function, const Operands&... operands);

  /// An operand as the arithmetic sees it.
  Real loaded(const Real& operand) const {
    return departures_.flush_inputs && operand.is_below_normal(*format_)
               ? Real::zero(operand.negative)
               : operand;
  }

  /// An intermediate result, rounded.
  Real stored(const Real& unrounded);

  /// The last result, rounded to `format`, with the flags of all steps, which are then cleared.
  Rounded delivered(const Format& format, const Real& unrounded);

  void raise(Flags flags) { flags_ |= flags; }

  /// The flags of all steps so far, which are then cleared.
  Flags take_flags() { return std::exchange(flags_, 0); }

 private:
  Rounded round_and_flush(const Format& format, const Real& unrounded) const;

  const Format* format_;
  Rounding rounding_;
  Departures departures_;
  int working_precision_;
  Flags flags_ = 0;
};

/// What an operation computes: the unrounded result of its last step.
using Formula = Real (*)(Arithmetic&, std::span<const Real> operands);

/// How tensor-core code narrows binary32: CUDA's conversion to TF32 takes ties away from zero.
Real narrowed_to(const Format& format, const Real& value);

}  // namespace ulpscope
