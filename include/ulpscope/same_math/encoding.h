#pragma once

#include "arithmetic.h"

// What is read from a binary64 number's bits, or built from bits.
namespace ulpscope {
namespace same {
namespace detail {

constexpr unsigned high_sign = 0x80000000;
constexpr unsigned high_infinity = 0x7ff00000;
constexpr Word infinity_bits = 0x7ff0000000000000;
constexpr Word fraction_mask = 0xfffffffffffff;

ULPSCOPE_SAME_INLINE Number from_high(unsigned high) { return from_bits(Word{high} << 32); }
ULPSCOPE_SAME_INLINE Number infinite() { return from_high(high_infinity); }
ULPSCOPE_SAME_INLINE Number zero() { return from_high(0); }
/// The only NaN that any function returns.
ULPSCOPE_SAME_INLINE Number not_a_number() { return from_high(0x7ff80000); }

/// The upper 32 bits of 2^power.
ULPSCOPE_SAME_INLINE unsigned high_of_power(int power) {
  return static_cast<unsigned>(power + 1023) << 20;
}
/// For a power from -1022 to 1023.
ULPSCOPE_SAME_INLINE Number two_to(int power) { return from_high(high_of_power(power)); }

ULPSCOPE_SAME_INLINE Word magnitude_bits(Number x) { return bits_of(x) & ~(Word{1} << 63); }
ULPSCOPE_SAME_INLINE unsigned magnitude_high(Number x) { return high_of(x) & ~high_sign; }
ULPSCOPE_SAME_INLINE bool is_negative(Number x) { return high_of(x) >= high_sign; }
ULPSCOPE_SAME_INLINE bool is_zero(Number x) { return magnitude_bits(x) == 0; }
ULPSCOPE_SAME_INLINE bool is_finite(Number x) { return magnitude_high(x) < high_infinity; }
ULPSCOPE_SAME_INLINE bool is_nan(Number x) { return magnitude_bits(x) > infinity_bits; }
ULPSCOPE_SAME_INLINE bool is_same(Number a, Number b) { return bits_of(a) == bits_of(b); }
/// Whether |x| < limit, which is false for a NaN. The limit has at most 21 significant bits.
ULPSCOPE_SAME_INLINE bool is_below(Number x, double limit) {
  return magnitude_high(x) < high_of(limit);
}
/// Whether 2^low <= x < 2^high.
ULPSCOPE_SAME_INLINE bool is_in_binades(Number x, int low, int high) {
  return high_of(x) - high_of_power(low) < high_of_power(high) - high_of_power(low);
}
/// Whether |x| < 2^power.
ULPSCOPE_SAME_INLINE bool is_tiny(Number x, int power) {
  return magnitude_high(x) < high_of_power(power);
}

ULPSCOPE_SAME_INLINE Number negated_if(bool negate, Number x) {
  return high_flipped(x, static_cast<unsigned>(negate) << 31);
}
ULPSCOPE_SAME_INLINE Number times_sign(Number x, Number of) {
  return high_flipped(x, high_of(of) & high_sign);
}

/// What an odd function that is x near zero and tends to `limit` gives for tiny and huge x.
ULPSCOPE_SAME_INLINE Number odd_extremes(Number x, Number limit) {
  if (is_nan(x)) {
    return not_a_number();
  }
  return is_below(x, 1) ? x : times_sign(limit, x);
}

ULPSCOPE_SAME_INLINE int limited(int count, int limit) {
  if (count > limit) {
    return limit;
  }
  return count < -limit ? -limit : count;
}

/// A whole number in both forms.
struct Whole {
  Number number;
  int count;  // Modulo 2^32.
};

/// 1.5 * 2^52. Adding it rounds to a whole number, which is then in the low bits.
constexpr double shifter = 6755399441055744.0;

/// The whole number nearest x * factor, which must be below 2^51.
ULPSCOPE_SAME_INLINE Whole nearest_whole(Number x, Number factor) {
  const Number shifted = fused(x, factor, shifter);
  return {shifted - shifter, static_cast<int>(static_cast<unsigned>(bits_of(shifted)))};
}

/// For a count below 2^19. That many units of the upper word are added to 1.5 * 2^20, which a GPU
/// does sooner than its own conversion.
ULPSCOPE_SAME_INLINE Number as_number(int count) {
  return from_high(high_of(1572864.0) + static_cast<unsigned>(count)) - 1572864.0;
}

enum class Parity { fractional, odd, even };

/// An infinity counts as even, as all large numbers are.
ULPSCOPE_SAME_INLINE Parity parity_of(Number x) {
  const int power = static_cast<int>(magnitude_high(x) >> 20) - 1023;
  if (power < 0) {
    return is_zero(x) ? Parity::even : Parity::fractional;
  }
  if (power > 52) {
    return Parity::even;
  }
  const Word from_units = (bits_of(x) | Word{1} << 52) << (11 + power);
  if (from_units << 1 != 0) {
    return Parity::fractional;
  }
  return from_units != 0 ? Parity::odd : Parity::even;
}

/// x * 2^power, where both x and the result are normal.
ULPSCOPE_SAME_INLINE Number shifted_by(Number x, int power) {
  return high_plus(x, static_cast<unsigned>(power) << 20);
}

/// bits / 2^places to nearest, with ties to even, for bits below 2^62 and at least one place.
ULPSCOPE_SAME_INLINE Word rounded_off(Word bits, int places) {
  if (places > 62) {
    return 0;
  }
  return (bits + (Word{1} << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

/// x * 2^power, for x between 2^-20 and 2^20 in size unless the power is small. A subnormal result
/// is rounded a second time, which turns an error of e ULP into one of at most (1 + e) / 2.
ULPSCOPE_SAME_INLINE Number scaled(Number x, int power) {
  if (!ULPSCOPE_SAME_SELDOM(power < -1000 || power > 1000)) {
    return shifted_by(x, power);
  }
  const int exponent = static_cast<int>(magnitude_high(x) >> 20) + power;
  if (exponent >= 2047) {
    return times_sign(infinite(), x);
  }
  if (exponent >= 1) {
    return shifted_by(x, power);
  }
  const Word significand = (bits_of(x) & fraction_mask) | Word{1} << 52;
  return times_sign(from_bits(rounded_off(significand, 1 - exponent)), x);
}

/// fraction * 2^power.
struct Split {
  Number fraction;
  int power;
};

/// Of any finite number but zero. The fraction keeps the sign, and its size is in [1, 2).
ULPSCOPE_SAME_INLINE Split split(Number x) {
  int offset = 0;
  if (is_tiny(x, -1022)) {
    x = times_sign(from_bits(magnitude_bits(x) | bits_of(two_to(52))) - two_to(52), x);
    offset = -1074;
  }
  const int power = static_cast<int>(magnitude_high(x) >> 20) - 1023;
  return {shifted_by(x, -power), power + offset};
}

/// 1 / x to 6%, the same everywhere: negating the bits about negates the logarithm.
ULPSCOPE_SAME_INLINE Number crude_reciprocal(Number x) {
  return from_high(0x7fde6238 - high_of(x));
}

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
