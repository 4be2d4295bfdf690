// Gives NVRTC the overloads of <cmath> that nvcc takes from the host's C++ library.
#pragma once

// NVRTC's pow(x, int) multiplies in the type of x, where C++ promotes both to double. It cannot be
// taken away, so the user's source gets another function under that name.
inline float ulpscope_pow(float x, float y) { return powf(x, y); }
inline double ulpscope_pow(double x, double y) { return pow(x, y); }
#define pow ulpscope_pow

// Likewise, NVRTC's tests of a value's class return int, and those of C++ bool.
#define ULPSCOPE_PREDICATE(name)                                \
  inline bool ulpscope_##name(float x) { return name(x) != 0; } \
  inline bool ulpscope_##name(double x) { return name(x) != 0; }
ULPSCOPE_PREDICATE(isfinite)
ULPSCOPE_PREDICATE(isinf)
ULPSCOPE_PREDICATE(isnan)
ULPSCOPE_PREDICATE(signbit)
#define isfinite ulpscope_isfinite
#define isinf ulpscope_isinf
#define isnan ulpscope_isnan
#define signbit ulpscope_signbit

namespace ulpscope_cmath {

template <class T>
struct Number {};
template <class T>
struct Integer {};

template <>
struct Number<float> {
  using Type = float;
};
template <>
struct Number<double> {
  using Type = double;
};

#define ULPSCOPE_INTEGER(T) \
  template <>               \
  struct Number<T> {        \
    using Type = double;    \
  };                        \
  template <>               \
  struct Integer<T> : Number<T> {};
ULPSCOPE_INTEGER(bool)
ULPSCOPE_INTEGER(char)
ULPSCOPE_INTEGER(signed char)
ULPSCOPE_INTEGER(unsigned char)
ULPSCOPE_INTEGER(short)
ULPSCOPE_INTEGER(unsigned short)
ULPSCOPE_INTEGER(int)
ULPSCOPE_INTEGER(unsigned)
ULPSCOPE_INTEGER(long)
ULPSCOPE_INTEGER(unsigned long)
ULPSCOPE_INTEGER(long long)
ULPSCOPE_INTEGER(unsigned long long)

/// The type in which a function of these arguments is computed. An integer counts as a double.
template <class T, class U, class V = float>
using Common =
    decltype(typename Number<T>::Type() + typename Number<U>::Type() + typename Number<V>::Type());

}  // namespace ulpscope_cmath

// Each list applies a macro to the names of the functions that have such parameters.
// clang-format off
#define ULPSCOPE_OF_ONE_NUMBER(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) \
  X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(ilogb) \
  X(lgamma) X(llrint) X(llround) X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) X(lround) \
  X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) \
  X(trunc)
#define ULPSCOPE_OF_TWO_NUMBERS(X) \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define ULPSCOPE_OF_NUMBER_AND_POWER(X) \
  X(ldexp) X(scalbn)
#define ULPSCOPE_PREDICATES(X) X(isfinite) X(isinf) X(isnan) X(signbit)
#define ULPSCOPE_CMATH(X) \
  ULPSCOPE_OF_ONE_NUMBER(X) ULPSCOPE_OF_TWO_NUMBERS(X) ULPSCOPE_OF_NUMBER_AND_POWER(X) \
  ULPSCOPE_PREDICATES(X) X(abs) X(fma) X(frexp) X(modf) X(remquo) X(scalbln)
// clang-format on

#define ULPSCOPE_FOR_INTEGER(name)                                        \
  template <class T, class F = typename ulpscope_cmath::Integer<T>::Type> \
  auto name(T x) -> decltype(name(F())) {                                 \
    return name(static_cast<F>(x));                                       \
  }
#define ULPSCOPE_FOR_INTEGER_AND(name, Other)                             \
  template <class T, class F = typename ulpscope_cmath::Integer<T>::Type> \
  F name(T x, Other other) {                                              \
    return name(static_cast<F>(x), other);                                \
  }
#define ULPSCOPE_FOR_INTEGER_AND_POWER(name) ULPSCOPE_FOR_INTEGER_AND(name, int)
#define ULPSCOPE_FOR_MIXED(name)                                      \
  template <class T, class U, class F = ulpscope_cmath::Common<T, U>> \
  F name(T x, U y) {                                                  \
    return name(static_cast<F>(x), static_cast<F>(y));                \
  }
ULPSCOPE_OF_ONE_NUMBER(ULPSCOPE_FOR_INTEGER)
ULPSCOPE_PREDICATES(ULPSCOPE_FOR_INTEGER)
ULPSCOPE_OF_TWO_NUMBERS(ULPSCOPE_FOR_MIXED)
ULPSCOPE_OF_NUMBER_AND_POWER(ULPSCOPE_FOR_INTEGER_AND_POWER)
ULPSCOPE_FOR_INTEGER_AND(scalbln, long)
ULPSCOPE_FOR_INTEGER_AND(frexp, int*)

template <class T, class U, class V, class F = ulpscope_cmath::Common<T, U, V>>
F fma(T x, U y, V z) {
  return fma(static_cast<F>(x), static_cast<F>(y), static_cast<F>(z));
}

template <class T, class U, class F = ulpscope_cmath::Common<T, U>>
F remquo(T x, U y, int* quotient) {
  return remquo(static_cast<F>(x), static_cast<F>(y), quotient);
}

// The user's source may lie in a namespace, where a function of its own would hide all those of
// the same name. These stand beside it there, and give way to it where it fits as well.
#define ULPSCOPE_FORWARD(name)                                          \
  template <class... Arguments>                                         \
  auto name(Arguments... arguments) -> decltype(::name(arguments...)) { \
    return ::name(arguments...);                                        \
  }

namespace std {
#define ULPSCOPE_USING(name) using ::name;
ULPSCOPE_CMATH(ULPSCOPE_USING)
using ::acosf, ::acoshf, ::asinf, ::asinhf, ::atanf, ::atan2f, ::atanhf, ::cbrtf, ::ceilf,
    ::copysignf, ::cosf, ::coshf, ::erff, ::erfcf, ::expf, ::exp2f, ::expm1f, ::fabsf, ::fdimf,
    ::floorf, ::fmaf, ::fmaxf, ::fminf, ::fmodf, ::frexpf, ::hypotf, ::ilogbf, ::ldexpf, ::lgammaf,
    ::llrintf, ::llroundf, ::logf, ::log10f, ::log1pf, ::log2f, ::logbf, ::lrintf, ::lroundf,
    ::modff, ::nearbyintf, ::nextafterf, ::powf, ::remainderf, ::remquof, ::rintf, ::roundf,
    ::scalblnf, ::scalbnf, ::sinf, ::sinhf, ::sqrtf, ::tanf, ::tanhf, ::tgammaf, ::truncf;
using ::labs, ::llabs;
}  // namespace std
