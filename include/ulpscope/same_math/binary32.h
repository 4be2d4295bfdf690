#pragma once

#include "pair.h"

// Correct rounding to binary32, in three tries. A `Function` has these static members:
//
//   covers(x)    Whether `estimate` applies, which also means that the result is normal.
//   estimate(x)  A short calculation with a relative error below 2^-estimate_bits. That settles the
//                rounding unless it lies as close to a tie, which at most one in 2,048 does.
//   binary64(x)  The binary64 function, with all special values. It settles all but one in 2^22.
//   precise(x)   A pair good to 2^-64, and for pow to 2^-91. It is asked only near a tie.
namespace ulpscope {
namespace same {
namespace detail {

constexpr unsigned float_infinity = 0x7f800000;
constexpr unsigned least_normal_float = 0x00800000;
/// Of binary64's fraction, these last bits are not in binary32's.
constexpr int extra_bits = 29;

/// Whether low <= x < high, for positive limits.
ULPSCOPE_SAME_INLINE bool is_between(float x, float low, float high) {
  return float_bits(x) - float_bits(low) < float_bits(high) - float_bits(low);
}
/// Whether low <= |x| < high.
ULPSCOPE_SAME_INLINE bool has_size_between(float x, float low, float high) {
  return 2 * float_bits(x) - 2 * float_bits(low) < 2 * float_bits(high) - 2 * float_bits(low);
}
ULPSCOPE_SAME_INLINE bool has_size_below(float x, float high) {
  return has_size_between(x, 0, high);
}

constexpr float small_float = 1e-37F;
constexpr float large_float = 1e38F;

/// An estimate that settles nothing: it is a tie.
ULPSCOPE_SAME_INLINE Number undecided() {
  return from_bits(bits_of(1) | Word{1} << (extra_bits - 1));
}

/// Of a normal number.
ULPSCOPE_SAME_INLINE Number as_binary64(float x) {
  return hidden(static_cast<double>(hidden_float(x)));
}

ULPSCOPE_SAME_INLINE Number widened(float x) {
  const unsigned bits = float_bits(x) & ~high_sign;
  Number size = 0;
  if (bits < least_normal_float) {
    size = hidden(static_cast<int>(bits)) * two_to(-149);
  } else {
    const int rebias = bits < float_infinity ? 1023 - 127 : 2047 - 255;
    size = from_bits((Word{bits} << extra_bits) + (static_cast<Word>(rebias) << 52));
  }
  return negated_if(float_bits(x) >= high_sign, size);
}

/// The binary32 bits nearest a binary64 magnitude that is not a NaN.
ULPSCOPE_SAME_INLINE unsigned narrowed(Word size) {
  const int exponent = static_cast<int>(size >> 52) - (1023 - 127);
  if (exponent >= 255) {
    return float_infinity;
  }
  const Word significand = (size & fraction_mask) | Word{1} << 52;
  if (exponent < 1) {
    return static_cast<unsigned>(rounded_off(significand, extra_bits + 1 - exponent));
  }
  return static_cast<unsigned>(rounded_off(significand, extra_bits)) +
         (static_cast<unsigned>(exponent - 1) << 23);
}

/// A value within 2^-90 of a tie is taken to be one, as a power or a hypotenuse can be.
ULPSCOPE_SAME_RARE unsigned narrowed_precisely(Pair value) {
  const Pair tidy = tidied(value);
  Word size = magnitude_bits(tidy.hi);
  if (size % 2 == 0 && magnitude(tidy.hi) * two_to(-90) < magnitude(tidy.lo)) {
    size = is_negative(tidy.lo) == is_negative(tidy.hi) ? size + 1 : size - 1;
  }
  return narrowed(size);
}

template <class Function, class... Numbers>
ULPSCOPE_SAME_INLINE float rounded_from_binary64(Numbers... x) {
  constexpr Word margin = 64;  // ULP of binary64, more than any function's error.
  const Number near = Function::binary64(x...);
  if (is_nan(near)) {
    return float_from_bits(0x7fc00000);
  }
  const Word size = magnitude_bits(near);
  unsigned bits = narrowed(size + margin);
  if (ULPSCOPE_SAME_SELDOM(size > margin && bits != narrowed(size - margin))) {
    bits = narrowed_precisely(Function::precise(x...));
  }
  return float_from_bits(bits | (high_of(near) & high_sign));
}

/// Whether an estimate is at least 2^-bits of its size from every tie.
ULPSCOPE_SAME_INLINE bool settles_rounding(Number estimate, int bits) {
  constexpr int dropped = 32 - extra_bits;
  const unsigned margin = 1U << (53 - bits + dropped);
  return (static_cast<unsigned>(bits_of(estimate)) << dropped) + (high_sign + margin) >= 2 * margin;
}

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
