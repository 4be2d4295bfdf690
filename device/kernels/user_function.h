// Comes before a user's source, so that a CUDA file also builds for the CPU, and a C file for the
// GPU.
#pragma once

#ifdef __CUDACC__
#include "user_on_gpu.h"
#else
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define __device__
#define __host__
#define __global__
#define __constant__
#define __forceinline__ inline

inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }

// CUDA never fuses these operations, and volatile keeps a CPU's compiler from doing so.
template <class T>
inline T ulpscope_unfused(T value) {
  const volatile T kept = value;  // GCC ignores the volatile of a parameter that it inlines.
  return kept;
}
inline float __fadd_rn(float a, float b) { return ulpscope_unfused(a) + ulpscope_unfused(b); }
inline float __fsub_rn(float a, float b) { return ulpscope_unfused(a) - ulpscope_unfused(b); }
inline float __fmul_rn(float a, float b) { return ulpscope_unfused(a * b); }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline double __dadd_rn(double a, double b) { return ulpscope_unfused(a) + ulpscope_unfused(b); }
inline double __dsub_rn(double a, double b) { return ulpscope_unfused(a) - ulpscope_unfused(b); }
inline double __dmul_rn(double a, double b) { return ulpscope_unfused(a * b); }
inline double __ddiv_rn(double a, double b) { return a / b; }
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __fsqrt_rn sqrtf
#define __dsqrt_rn sqrt

// As a template, such a function gives way to the user's own of the same name.
#define ULPSCOPE_DEFAULT  \
  template <class = void> \
  inline

template <class T>
inline T __ldg(const T* address) {
  return *address;
}
ULPSCOPE_DEFAULT float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
ULPSCOPE_DEFAULT float __frcp_rn(float a) { return 1 / a; }
ULPSCOPE_DEFAULT double __drcp_rn(double a) { return 1 / a; }
ULPSCOPE_DEFAULT int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
ULPSCOPE_DEFAULT int __double2loint(double x) { return int(__double_as_longlong(x)); }
ULPSCOPE_DEFAULT double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, uint64_t(high) << 32 | unsigned(low));
}

// A GPU saturates. For a NaN it gives 0 if both types have 32 bits, and else the top bit alone.
template <class To, class From>
inline To ulpscope_saturated(From whole) {
  constexpr To top = To(1ULL << (8 * sizeof(To) - 1));
  constexpr To least = top > 0 ? 0 : top;
  constexpr From beyond = top > 0 ? 2 * From(top) : -From(top);
  if (__builtin_isnan(whole)) {
    return sizeof(To) + sizeof(From) == 8 ? 0 : top;
  }
  return whole >= beyond ? ~least : (whole <= From(least) ? least : To(whole));
}

// A volatile operand and a volatile result keep the operation between the changes of mode.
// clang-format off
#define ULPSCOPE_ROUNDED(name, mode, T, parameters, value) \
  ULPSCOPE_DEFAULT T name parameters { \
    const int before = fegetround(); \
    fesetround(mode); \
    const T result = ulpscope_unfused(T(value)); \
    fesetround(before); \
    return result; \
  }
#define ULPSCOPE_DIRECTED(name, T, parameters, value) \
  ULPSCOPE_ROUNDED(name##_rz, FE_TOWARDZERO, T, parameters, value) \
  ULPSCOPE_ROUNDED(name##_ru, FE_UPWARD, T, parameters, value) \
  ULPSCOPE_ROUNDED(name##_rd, FE_DOWNWARD, T, parameters, value)
#define ULPSCOPE_ARITHMETIC(prefix, T, f) \
  ULPSCOPE_DIRECTED(prefix##add, T, (T a, T b), ulpscope_unfused(a) + b) \
  ULPSCOPE_DIRECTED(prefix##sub, T, (T a, T b), ulpscope_unfused(a) - b) \
  ULPSCOPE_DIRECTED(prefix##mul, T, (T a, T b), ulpscope_unfused(a) * b) \
  ULPSCOPE_DIRECTED(prefix##div, T, (T a, T b), a / ulpscope_unfused(b)) \
  ULPSCOPE_DIRECTED(prefix##rcp, T, (T a), 1 / ulpscope_unfused(a)) \
  ULPSCOPE_DIRECTED(prefix##sqrt, T, (T a), sqrt##f(ulpscope_unfused(a))) \
  ULPSCOPE_DIRECTED(__fma##f, T, (T a, T b, T c), fma##f(ulpscope_unfused(a), b, c))
// By way of long double, since clang's direct way from 64 bits turns 0 into -0 when rounding down.
#define ULPSCOPE_TO_FLOAT(name, From, To) \
  ULPSCOPE_DEFAULT To name##_rn(From x) { return To(x); } \
  ULPSCOPE_DIRECTED(name, To, (From x), ulpscope_unfused<long double>(x))
#define ULPSCOPE_TO_INTEGER(name, From, To, f) \
  ULPSCOPE_DEFAULT To name##_rn(From x) { return ulpscope_saturated<To>(rint##f(x)); } \
  ULPSCOPE_DEFAULT To name##_rz(From x) { return ulpscope_saturated<To>(trunc##f(x)); } \
  ULPSCOPE_DEFAULT To name##_ru(From x) { return ulpscope_saturated<To>(ceil##f(x)); } \
  ULPSCOPE_DEFAULT To name##_rd(From x) { return ulpscope_saturated<To>(floor##f(x)); }
#define ULPSCOPE_CONVERSIONS(word, T) \
  ULPSCOPE_TO_FLOAT(__##word##2float, T, float) ULPSCOPE_TO_FLOAT(__##word##2double, T, double) \
  ULPSCOPE_TO_INTEGER(__float2##word, float, T, f) ULPSCOPE_TO_INTEGER(__double2##word, double, T, )
ULPSCOPE_ARITHMETIC(__f, float, f)
ULPSCOPE_ARITHMETIC(__d, double, )
ULPSCOPE_TO_FLOAT(__double2float, double, float)
ULPSCOPE_CONVERSIONS(int, int)
ULPSCOPE_CONVERSIONS(uint, unsigned)
ULPSCOPE_CONVERSIONS(ll, long long)
ULPSCOPE_CONVERSIONS(ull, unsigned long long)
// clang-format on

// Plain C and C++ may use these two names for anything.
#ifndef ULPSCOPE_WITHOUT_MIN_AND_MAX
// An argument that promotes to T. Since that takes a constructor, any min or max that the user's
// source could call without ours is still preferred.
template <class T>
struct UlpscopeArgument {
  template <class U, T* = static_cast<decltype(+U())*>(nullptr)>
  UlpscopeArgument(U given) : value(given) {}
  T value;
};

template <class T>
inline T ulpscope_extreme(bool larger, T a, T b) {
  return (a < b) == larger ? b : a;
}

// Unlike the C library's, a GPU's passes over a signalling NaN too, and puts -0 below 0.
#ifdef ULPSCOPE_FOR_REFERENCE
#define ULPSCOPE_EXTREME(T, f)                       \
  inline T ulpscope_extreme(bool larger, T a, T b) { \
    return larger ? fmax##f(a, b) : fmin##f(a, b);   \
  }
#else
#define ULPSCOPE_EXTREME(T, f)                                                       \
  inline T ulpscope_extreme(bool larger, T a, T b) {                                 \
    const bool is_less = a < b || (a == b && __builtin_signbit(a));                  \
    return __builtin_isnan(a) || (!__builtin_isnan(b) && is_less == larger) ? b : a; \
  }
#endif
ULPSCOPE_EXTREME(float, f)
ULPSCOPE_EXTREME(double, )

// clang-format off
#define ULPSCOPE_MIN_AND_MAX(T, A, B) \
  ULPSCOPE_DEFAULT T min(UlpscopeArgument<A> a, UlpscopeArgument<B> b) { \
    return ulpscope_extreme(false, static_cast<T>(a.value), static_cast<T>(b.value)); \
  } \
  ULPSCOPE_DEFAULT T max(UlpscopeArgument<A> a, UlpscopeArgument<B> b) { \
    return ulpscope_extreme(true, static_cast<T>(a.value), static_cast<T>(b.value)); \
  }
#define ULPSCOPE_EVERY_MIX(A, B) \
  ULPSCOPE_MIN_AND_MAX(A, A, A) ULPSCOPE_MIN_AND_MAX(B, A, B) \
  ULPSCOPE_MIN_AND_MAX(B, B, A) ULPSCOPE_MIN_AND_MAX(B, B, B)
ULPSCOPE_EVERY_MIX(float, double)
ULPSCOPE_EVERY_MIX(int, unsigned)
ULPSCOPE_EVERY_MIX(long, unsigned long)
ULPSCOPE_EVERY_MIX(long long, unsigned long long)
// clang-format on
#endif

#ifdef ULPSCOPE_USE_SAME_MATH_H
// That header has the functions that only CUDA has.
#elif defined(ULPSCOPE_FOR_REFERENCE)
// The reference must see these as calls, to replay what each target makes of them.
extern "C" {
float __expf(float) noexcept, __exp10f(float) noexcept, __logf(float) noexcept,
    __log2f(float) noexcept, __log10f(float) noexcept, __sinf(float) noexcept,
    __cosf(float) noexcept, __tanf(float) noexcept, __powf(float, float) noexcept,
    __fdividef(float, float) noexcept, rsqrtf(float) noexcept, sinpif(float) noexcept,
    cospif(float) noexcept;
double rsqrt(double) noexcept, sinpi(double) noexcept, cospi(double) noexcept;
}
inline float rsqrt(float x) { return rsqrtf(x); }
inline float sinpi(float x) { return sinpif(x); }
inline float cospi(float x) { return cospif(x); }
#elif defined(ULPSCOPE_WITHOUT_STAND_INS)
// Nothing defines these, so the linker names those that the function reaches.
#define __fdividef ulpscope_only_on_gpu___fdividef
#define __exp10f ulpscope_only_on_gpu___exp10f
#define __expf ulpscope_only_on_gpu___expf
#define __logf ulpscope_only_on_gpu___logf
#define __log2f ulpscope_only_on_gpu___log2f
#define __log10f ulpscope_only_on_gpu___log10f
#define __sinf ulpscope_only_on_gpu___sinf
#define __cosf ulpscope_only_on_gpu___cosf
#define __tanf ulpscope_only_on_gpu___tanf
#define __powf ulpscope_only_on_gpu___powf
#define rsqrtf ulpscope_only_on_gpu_rsqrtf
#define rsqrt ulpscope_only_on_gpu_rsqrt
extern "C" {
float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float), __sinf(float),
    __cosf(float), __tanf(float), __powf(float, float), __fdividef(float, float), rsqrtf(float);
double rsqrt(double);
}
inline float rsqrt(float x) { return rsqrtf(x); }
#else
// What a port to the CPU would write for the functions that only CUDA has.
#define __fdividef __fdiv_rn
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __powf powf
ULPSCOPE_DEFAULT float rsqrtf(float x) { return 1 / sqrtf(x); }
template <class T>
inline auto rsqrt(T x) -> decltype(sqrt(x)) {
  return 1 / sqrt(x);
}
#endif
#endif

#define restrict __restrict__
