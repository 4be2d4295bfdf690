// The numbers of a kernel that is translated for a CPU. Roundings are numbered nearest, zero, up,
// down, and away from zero in a tie.
#pragma once

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <limits>

namespace ulpscope_threads {

template <class To, class From>
inline To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Keeps the compiler from fusing or moving the operations on either side.
template <class T>
inline T apart(T value) {
  const volatile T kept = value;
  return kept;
}

template <class T, class Word>
struct NativeFormat {
  static T value(Word bits) { return same_bits<T>(bits); }
  static Word bits(T value) { return same_bits<Word>(value); }

  template <class Compute>
  static Word directed(int rounding, const Compute& compute) {
    const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    fesetround(modes[rounding]);
    const T result = apart(static_cast<T>(apart(compute())));
    fesetround(FE_TONEAREST);
    return bits(result);
  }
};

// It rounds with integers, so that no flag changes what it does.
template <int exponent_bits, int fraction_bits, int padding_bits>
struct NarrowFormat {
  static constexpr int lowest = 2 - (1 << (exponent_bits - 1));
  static constexpr uint32_t sign = 1U << (exponent_bits + fraction_bits);
  static constexpr uint32_t infinity = sign - (1U << fraction_bits);

  static double value(uint32_t padded) {
    const uint32_t bits = padded >> padding_bits;
    const int field = static_cast<int>((bits & infinity) >> fraction_bits);
    const uint64_t fraction = bits & ((1U << fraction_bits) - 1);
    const uint64_t exponent = (bits & infinity) == infinity ? 2047 : field + lowest + 1022;
    const double size = field == 0
                            ? ldexp(static_cast<double>(fraction), lowest - fraction_bits)
                            : same_bits<double>(exponent << 52 | fraction << (52 - fraction_bits));
    return same_bits<double>(same_bits<uint64_t>(size) | uint64_t{(bits & sign) != 0} << 63);
  }

  static uint32_t bits(double value, int rounding = 0) {
    const uint64_t all = same_bits<uint64_t>(value);
    const bool is_negative = all >> 63 != 0;
    const int exponent = static_cast<int>(all >> 52 & 2047) - 1023;
    const uint64_t fraction = all << 12 >> 12;
    if (exponent == 1024) {
      return (fraction != 0 ? sign - 1 : (is_negative ? sign : 0) | infinity) << padding_bits;
    }
    const uint64_t significand = fraction | uint64_t{exponent != -1023} << 52;
    const int below = exponent < lowest ? lowest - exponent : 0;
    const int dropped = 52 - fraction_bits + below < 60 ? 52 - fraction_bits + below : 60;
    const uint64_t half = uint64_t{1} << (dropped - 1);
    const bool is_outward = rounding == (is_negative ? 3 : 2);
    const uint64_t nudges[] = {half - 1 + (significand >> dropped & 1), 0, 0, 0, half};
    const uint64_t steps =
        ((significand + (is_outward ? 2 * half - 1 : nudges[rounding])) >> dropped) +
        (static_cast<uint64_t>(exponent + below - lowest) << fraction_bits);
    const uint32_t most = is_outward || nudges[rounding] != 0 ? infinity : infinity - 1;
    return ((is_negative ? sign : 0) | (steps < most ? static_cast<uint32_t>(steps) : most))
           << padding_bits;
  }

  template <class Compute>
  static uint32_t directed(int rounding, const Compute& compute) {
    return bits(compute(), rounding);
  }
};

using Format_f16 = NarrowFormat<5, 10, 0>;
using Format_bf16 = NarrowFormat<8, 7, 0>;
using Format_tf32 = NarrowFormat<8, 10, 13>;
using Format_f32 = NativeFormat<float, uint32_t>;
using Format_f64 = NativeFormat<double, uint64_t>;

// A whole number as a GPU converts it, since C leaves open what becomes of one that does not fit.
template <class To, class From>
inline To saturated(From whole) {
  using Limits = std::numeric_limits<To>;
  if (isnan(whole)) {
    return 0;
  }
  if (whole <= static_cast<From>(Limits::min())) {
    return Limits::min();
  }
  return whole >= ldexp(1.0, Limits::digits) ? Limits::max() : static_cast<To>(whole);
}

inline int32_t widened(int16_t value) { return value; }
inline uint32_t widened(uint16_t value) { return value; }
inline int64_t widened(int32_t value) { return value; }
inline uint64_t widened(uint32_t value) { return value; }
inline __int128_t widened(int64_t value) { return value; }
inline __uint128_t widened(uint64_t value) { return value; }

template <class T>
inline T high_product(T a, T b) {
  return static_cast<T>(widened(a) * b >> 8 * sizeof(T));
}

inline bool complement(bool value) { return !value; }
template <class T>
inline T complement(T value) {
  return static_cast<T>(~value);
}

}  // namespace ulpscope_threads
