#pragma once

#include "reference/arithmetic.h"
#include "reference/mpfr_bridge.h"

namespace ulpscope {

template <class Function, class... Operands>
Real Arithmetic::apply(Function function, const Operands&... operands) {
  SmallFloat result(Real::zero(), working_precision_);
  const auto call = [&](mpfr_rnd_t direction) {
    return function(result, SmallFloat(operands, working_precision_)..., direction);
  };
  const int ternary = call(MPFR_RNDZ);
  if ((operands.is_signalling() || ...)) {
    raise(flag::invalid);
  }
  if (mpfr_regular_p(static_cast<mpfr_ptr>(result))) {
    return to_real(result, ternary);
  }
  const Real value = to_real(result, ternary);
  if (value.is_zero()) {
    // The sign of an exact zero sum is the one thing that depends on the direction (6.3).
    return rounding_ == Rounding::down ? to_real(result, call(MPFR_RNDD)) : value;
  }
  if (value.is_infinite()) {
    raise((operands.is_finite() && ...) ? flag::divide_by_zero : 0);
    return value;
  }
  for (const Real* operand : {&operands...}) {
    if (operand->is_nan()) {
      return operand->quieted();
    }
  }
  raise(flag::invalid);
  return value;
}

/// The formula that is one call of an MPFR function.
template <auto function, std::size_t... positions>
Real by_mpfr(Arithmetic& arithmetic, std::span<const Real> operands) {
  return arithmetic.apply(function, operands[positions]...);
}

}  // namespace ulpscope
