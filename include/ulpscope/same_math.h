// Not #pragma once, because a program may meet both an installed copy and the one inside ulpscope.
#ifndef ULPSCOPE_SAME_MATH_H
#define ULPSCOPE_SAME_MATH_H

// Mathematical functions that give the same bits on every CPU and GPU, whatever the compiler's
// flags. Binary32 results are correctly rounded, and binary64 results are within 1 ULP;
// docs/same-math.md has the exceptions. They assume rounding to nearest, set no errno, and return
// only one NaN.
//
//   double y = ulpscope::same::exp(x);
//
// This is C++11 for g++, clang, nvcc and NVRTC, and includes no other library's headers.

#include "same_math/error_functions.h"
#include "same_math/evaluation.h"
#include "same_math/exponentials.h"
#include "same_math/gamma.h"
#include "same_math/hyperbolic.h"
#include "same_math/inverse_trigonometric.h"
#include "same_math/logarithms.h"
#include "same_math/power.h"
#include "same_math/roots.h"
#include "same_math/trigonometric.h"

// clang-format off
#define ULPSCOPE_SAME_MATH_UNARY(X)                                                     \
  X(exp, Exp) X(exp2, Exp2) X(exp10, Exp10) X(expm1, Expm1)                             \
  X(log, Log) X(log2, Log2) X(log10, Log10) X(log1p, Log1p)                             \
  X(sin, Sin) X(cos, Cos) X(tan, Tan) X(sinpi, Sinpi) X(cospi, Cospi)                   \
  X(asin, Asin) X(acos, Acos) X(atan, Atan)                                             \
  X(sinh, Sinh) X(cosh, Cosh) X(tanh, Tanh)                                             \
  X(asinh, Asinh) X(acosh, Acosh) X(atanh, Atanh)                                       \
  X(rsqrt, Rsqrt) X(cbrt, Cbrt) X(erf, Erf) X(erfc, Erfc) X(tgamma, Tgamma) X(lgamma, Lgamma)

#define ULPSCOPE_SAME_MATH_BINARY(X) X(pow, Pow) X(atan2, Atan2) X(hypot, Hypot)
// clang-format on

namespace ulpscope {
namespace same {

#define ULPSCOPE_SAME_DEFINE(name, Function)                              \
  ULPSCOPE_SAME_FUNCTION double name(double x) {                          \
    return detail::run<detail::InBinary64<detail::Function>>(x);          \
  }                                                                       \
  ULPSCOPE_SAME_FUNCTION float name(float x) {                            \
    return detail::run<detail::InBinary32<detail::Function>>(x);          \
  }                                                                       \
  ULPSCOPE_SAME_FUNCTION float name##f(float x) { return same::name(x); } \
  template <class Integer, class = decltype(Integer() % 2)>               \
  ULPSCOPE_SAME_FUNCTION double name(Integer x) {                         \
    return same::name(static_cast<double>(x));                            \
  }
ULPSCOPE_SAME_MATH_UNARY(ULPSCOPE_SAME_DEFINE)
#undef ULPSCOPE_SAME_DEFINE

#define ULPSCOPE_SAME_DEFINE(name, Function)                                          \
  ULPSCOPE_SAME_FUNCTION double name(double x, double y) {                            \
    return detail::run<detail::InBinary64<detail::Function>>(x, y);                   \
  }                                                                                   \
  ULPSCOPE_SAME_FUNCTION float name(float x, float y) {                               \
    return detail::run<detail::InBinary32<detail::Function>>(x, y);                   \
  }                                                                                   \
  ULPSCOPE_SAME_FUNCTION float name##f(float x, float y) { return same::name(x, y); } \
  template <class First, class Second>                                                \
  ULPSCOPE_SAME_FUNCTION double name(First x, Second y) {                             \
    return same::name(detail::promoted(x), detail::promoted(y));                      \
  }
ULPSCOPE_SAME_MATH_BINARY(ULPSCOPE_SAME_DEFINE)
#undef ULPSCOPE_SAME_DEFINE

#define ULPSCOPE_SAME_DEFINE(Float, both, both_pi, with_sign)                \
  ULPSCOPE_SAME_FUNCTION void both(Float x, Float* sine, Float* cosine) {    \
    *sine = same::sin(x);                                                    \
    *cosine = same::cos(x);                                                  \
  }                                                                          \
  ULPSCOPE_SAME_FUNCTION void both_pi(Float x, Float* sine, Float* cosine) { \
    *sine = same::sinpi(x);                                                  \
    *cosine = same::cospi(x);                                                \
  }                                                                          \
  ULPSCOPE_SAME_FUNCTION Float with_sign(Float x, int* sign) {               \
    *sign = detail::has_negative_gamma(detail::promoted(x)) ? -1 : 1;        \
    return same::lgamma(x);                                                  \
  }
ULPSCOPE_SAME_DEFINE(double, sincos, sincospi, lgamma_r)
ULPSCOPE_SAME_DEFINE(float, sincos, sincospi, lgamma_r)
ULPSCOPE_SAME_DEFINE(float, sincosf, sincospif, lgammaf_r)
#undef ULPSCOPE_SAME_DEFINE

}  // namespace same
}  // namespace ulpscope

#endif
