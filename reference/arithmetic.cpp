#include "reference/arithmetic.h"

#include "reference/arithmetic_apply.h"

namespace ulpscope {

Arithmetic::Arithmetic(const Format& format, Rounding rounding, const Departures& departures)
    : format_(&format), rounding_(rounding), departures_(departures) {
  free_caches_with_thread();
  const Format& widest = departures.intermediate != nullptr ? *departures.intermediate : format;
  // 39 or more bits beyond the format resolve an error to 1e-11 ULP. Binary128 gets 14.
  working_precision_ = widest.precision <= f32.precision ? one_limb_precision : two_limb_precision;
}

Real Arithmetic::add(const Real& a, const Real& b) { return apply(mpfr_add, a, b); }
Real Arithmetic::sub(const Real& a, const Real& b) { return apply(mpfr_sub, a, b); }
Real Arithmetic::mul(const Real& a, const Real& b) { return apply(mpfr_mul, a, b); }
Real Arithmetic::div(const Real& a, const Real& b) { return apply(mpfr_div, a, b); }

Real Arithmetic::fma(const Real& a, const Real& b, const Real& c) {
  return apply(fused_multiply_add, a, b, c);
}

Rounded Arithmetic::round_and_flush(const Format& format, const Real& unrounded) const {
  if (departures_.flush_results == ResultFlush::none || format.is_integer()) {
    return round_to(format, unrounded, rounding_);
  }
  const auto rounded = round_to(format, unrounded, rounding_);
  const Real tested = departures_.flush_results == ResultFlush::before_rounding
                          ? unrounded
                          : decode(format, rounded.bits);
  return tested.is_below_normal(format)
             ? Rounded{from_steps(format, tested.negative, 0), 0, flag::underflow | flag::inexact}
             : rounded;
}

Real Arithmetic::stored(const Real& unrounded) {
  const bool wider = departures_.intermediate != nullptr;
  const Format& format = wider ? *departures_.intermediate : *format_;
  const auto rounded = round_and_flush(format, unrounded);
  raise(rounded.flags);
  const Real value = decode(format, rounded.bits);
  return wider ? value : loaded(value);
}

Rounded Arithmetic::delivered(const Format& format, const Real& unrounded) {
  auto rounded = departures_.intermediate != nullptr ? round_and_flush(format, stored(unrounded))
                                                     : round_and_flush(format, unrounded);
  rounded.flags |= take_flags();
  return rounded;
}

Real narrowed_to(const Format& format, const Real& value) {
  return decode(
      format, encode(format, value.quieted(), format == tf32 ? Rounding::away : Rounding::nearest));
}

}  // namespace ulpscope
