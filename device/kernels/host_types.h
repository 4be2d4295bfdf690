// What operations.h needs from a CPU. It must compile as C++14, the default of clang before 16.
#pragma once

// Takes the C headers as they are. libstdc++'s wrappers would triple the time of a small build.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ULPSCOPE_FUNCTION static inline __attribute__((always_inline))

using Index = long;
using boolean = bool;
using i8 = int8_t;
using u8 = uint8_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = int64_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;

#define ULPSCOPE_C_FUNCTIONS(T, suffix)                                          \
  ULPSCOPE_FUNCTION T sqrt(T a) { return sqrt##suffix(a); }                      \
  ULPSCOPE_FUNCTION T fma(T a, T b, T c) { return fma##suffix(a, b, c); }        \
  ULPSCOPE_FUNCTION T fabs(T a) { return fabs##suffix(a); }                      \
  ULPSCOPE_FUNCTION T rint(T a) { return rint##suffix(a); }                      \
  ULPSCOPE_FUNCTION T ldexp(T a, int power) { return ldexp##suffix(a, power); }  \
  ULPSCOPE_FUNCTION T frexp(T a, int* power) { return frexp##suffix(a, power); } \
  ULPSCOPE_FUNCTION T modf(T a, T* whole) { return modf##suffix(a, whole); }

ULPSCOPE_C_FUNCTIONS(float, f)
ULPSCOPE_C_FUNCTIONS(long double, l)

#if __LDBL_MANT_DIG__ == 64
using f80 = long double;
#endif

#if __LDBL_MANT_DIG__ == 113
using f128 = long double;
#elif defined(__SIZEOF_FLOAT128__)
using f128 = __float128;
// glibc declares these for GCC only.
f128 sqrt(f128) __asm__("sqrtf128");
f128 fma(f128, f128, f128) __asm__("fmaf128");
ULPSCOPE_FUNCTION f128 fabs(f128 a) { return __builtin_fabsf128(a); }
#endif

// The C library has no 16-bit functions, so these round a wider result a second time. That is
// harmless where the first rounding keeps 2p + 2 bits, and for binary16's fma, whose sum is inexact
// in binary64 only when the product is far below the addend's last place.
#define ULPSCOPE_16_BIT_FUNCTIONS(T)                                                   \
  ULPSCOPE_FUNCTION T sqrt(T a) { return static_cast<T>(sqrtf(static_cast<f32>(a))); } \
  ULPSCOPE_FUNCTION T fabs(T a) {                                                      \
    uint16_t bits = 0;                                                                 \
    memcpy(&bits, &a, sizeof a);                                                       \
    bits &= 0x7fff;                                                                    \
    memcpy(&a, &bits, sizeof a);                                                       \
    return a;                                                                          \
  }

#ifdef __FLT16_MAX__
// On AArch64, GCC before 13 has _Float16 only in C. Arm's own type is the same format.
#if defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
using f16 = __fp16;
#else
using f16 = _Float16;
#endif
ULPSCOPE_16_BIT_FUNCTIONS(f16)
ULPSCOPE_FUNCTION f16 fma(f16 a, f16 b, f16 c) {
  return static_cast<f16>(static_cast<f64>(a) * static_cast<f64>(b) + static_cast<f64>(c));
}
#endif

#ifdef __BFLT16_MAX__
using bf16 = __bf16;
ULPSCOPE_16_BIT_FUNCTIONS(bf16)
#endif

template <class T>
struct As {};

template <class R, class T>
ULPSCOPE_FUNCTION R convert(As<R> /*result*/, T a) {
  return static_cast<R>(a);
}

// Narrowing uses integers, so that it needs no 16-bit type and no flag can change it.
enum : u32 { infinity_bits = 0x7f800000 };

ULPSCOPE_FUNCTION u32 to_nearest_even(u32 bits, u32 dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
}

#if defined(ULPSCOPE_NARROW_TF32)
// Ties go away from zero, as in CUDA's conversion.
ULPSCOPE_FUNCTION u32 narrowed_magnitude(u32 magnitude) { return (magnitude + 0x1000) & ~0x1fffU; }
#elif defined(ULPSCOPE_NARROW_BF16)
ULPSCOPE_FUNCTION u32 narrowed_magnitude(u32 magnitude) { return to_nearest_even(magnitude, 16); }
#elif defined(ULPSCOPE_NARROW_F16)
ULPSCOPE_FUNCTION u32 narrowed_magnitude(u32 magnitude) {
  const u32 smallest = 0x33800000;  // 2^-24
  const u32 largest = 0x477fe000;   // 65504
  const u32 field = magnitude >> 23;
  if (magnitude < smallest) {
    return magnitude > smallest - 0x00800000 ? smallest : 0;
  }
  const u32 subnormal_shift = field < 113 ? 113 - field : 0;
  const u32 significand = (magnitude & 0x007fffff) | 0x00800000;
  const u32 result = ((field - 1) << 23) + to_nearest_even(significand, 13 + subnormal_shift);
  return result > largest ? infinity_bits : result;
}
#endif

// An operand of a product, rounded to the mode's tensor-core format if it has one.
ULPSCOPE_FUNCTION f32 narrowed(f32 value) {
#if defined(ULPSCOPE_NARROW_TF32) || defined(ULPSCOPE_NARROW_F16) || defined(ULPSCOPE_NARROW_BF16)
  u32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const u32 magnitude = bits & 0x7fffffff;
  bits = magnitude > infinity_bits ? bits | 0x00400000
                                   : (bits ^ magnitude) | narrowed_magnitude(magnitude);
  memcpy(&value, &bits, sizeof bits);
#endif
  return value;
}
