// What use_same_math.h gives to C and C++ for a CPU. It includes no header of the system, so that
// the source can still choose features, as with _GNU_SOURCE.
#pragma once

__attribute__((unused)) static __inline__ float ulpscope_same_fdividef(float a, float b) {
  return a / b;
}

#if defined(__cplusplus) && __cplusplus >= 201103L
// The library's functions, under names that the compiler knows nothing about.
#define ULPSCOPE_LINKED(Result, name, ...) \
  extern "C" Result ulpscope_same_##name(__VA_ARGS__) noexcept __asm__(#name);
#define ULPSCOPE_OF_ONE(name) \
  ULPSCOPE_LINKED(double, name, double) ULPSCOPE_LINKED(float, name##f, float)
#define ULPSCOPE_OF_TWO(name) \
  ULPSCOPE_LINKED(double, name, double, double) ULPSCOPE_LINKED(float, name##f, float, float)

// Of CUDA's functions that C lacks. As templates, they give way to the source's own.
#define ULPSCOPE_OF_CUDA(name)         \
  ULPSCOPE_OF_ONE(name)                \
  template <class = void>              \
  double name(double x) {              \
    return ulpscope_same_##name(x);    \
  }                                    \
  template <class = void>              \
  float name(float x) {                \
    return ulpscope_same_##name##f(x); \
  }                                    \
  template <class = void>              \
  float name##f(float x) {             \
    return ulpscope_same_##name##f(x); \
  }
#define ULPSCOPE_SINCOSPI(name, T, linked) \
  template <class = void>                  \
  void name(T x, T* sine, T* cosine) {     \
    linked(x, sine, cosine);               \
  }

// clang-format off
ULPSCOPE_OF_ONE(acos) ULPSCOPE_OF_ONE(acosh) ULPSCOPE_OF_ONE(asin) ULPSCOPE_OF_ONE(asinh)
ULPSCOPE_OF_ONE(atan) ULPSCOPE_OF_ONE(atanh) ULPSCOPE_OF_ONE(cbrt) ULPSCOPE_OF_ONE(cos)
ULPSCOPE_OF_ONE(cosh) ULPSCOPE_OF_ONE(erf) ULPSCOPE_OF_ONE(erfc) ULPSCOPE_OF_ONE(exp)
ULPSCOPE_OF_ONE(exp2) ULPSCOPE_OF_ONE(expm1) ULPSCOPE_OF_ONE(lgamma) ULPSCOPE_OF_ONE(log)
ULPSCOPE_OF_ONE(log10) ULPSCOPE_OF_ONE(log1p) ULPSCOPE_OF_ONE(log2) ULPSCOPE_OF_ONE(sin)
ULPSCOPE_OF_ONE(sinh) ULPSCOPE_OF_ONE(tan) ULPSCOPE_OF_ONE(tanh) ULPSCOPE_OF_ONE(tgamma)
ULPSCOPE_OF_TWO(atan2) ULPSCOPE_OF_TWO(hypot) ULPSCOPE_OF_TWO(pow)
ULPSCOPE_OF_CUDA(cospi) ULPSCOPE_OF_CUDA(rsqrt) ULPSCOPE_OF_CUDA(sinpi)
ULPSCOPE_LINKED(void, sincospi, double, double*, double*)
ULPSCOPE_LINKED(void, sincospif, float, float*, float*)
ULPSCOPE_SINCOSPI(sincospi, double, ulpscope_same_sincospi)
ULPSCOPE_SINCOSPI(sincospi, float, ulpscope_same_sincospif)
ULPSCOPE_SINCOSPI(sincospif, float, ulpscope_same_sincospif)
// clang-format on

#undef ULPSCOPE_LINKED
#undef ULPSCOPE_OF_ONE
#undef ULPSCOPE_OF_TWO
#undef ULPSCOPE_OF_CUDA
#undef ULPSCOPE_SINCOSPI

#include "same_math_builtins.h"
#endif
