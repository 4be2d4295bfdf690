// What use_same_math.h gives to nvcc and NVRTC: each function under another name, with the
// overloads of <cmath>, and then the macros that send calls there.
#pragma once

#include "../same_math.h"

#ifndef __CUDACC_RTC__
// These must not be read under the macros.
#include <math.h>

#include <cmath>
#endif

#define ULPSCOPE_ON_BOTH __host__ __device__ inline

namespace ulpscope {
namespace promotion {

// The type in which <cmath> computes with an argument. Long double is here because the GPU's
// compiler also reads the host's code. It has no member for a class.
template <class T, bool = __is_class(T) || __is_union(T), class = void>
struct Of {};
template <class T>
struct Of<T, false, decltype(void(T() * 1.0))> {
  using Type = double;
};
template <>
struct Of<float> {
  using Type = float;
};

template <class T, class U = T>
using Common = decltype(typename Of<T>::Type() + typename Of<U>::Type());

}  // namespace promotion
}  // namespace ulpscope

#define ULPSCOPE_IN_NAMESPACES(name) \
  namespace std {                    \
  using ::ulpscope_same_##name;      \
  using ::ulpscope_same_##name##f;   \
  }                                  \
  namespace ulpscope {               \
  namespace same {                   \
  using ::ulpscope_same_##name;      \
  using ::ulpscope_same_##name##f;   \
  }                                  \
  }

// clang-format off
#define ULPSCOPE_OF_ONE(name, Type) \
  ULPSCOPE_ON_BOTH double ulpscope_same_##name(double x) { return ::ulpscope::same::name(x); } \
  ULPSCOPE_ON_BOTH float ulpscope_same_##name(float x) { return ::ulpscope::same::name(x); } \
  ULPSCOPE_ON_BOTH float ulpscope_same_##name##f(float x) { return ::ulpscope::same::name(x); } \
  template <class T, class F = ::ulpscope::promotion::Common<T>> \
  ULPSCOPE_ON_BOTH decltype(T() + F()) ulpscope_same_##name(T x) { \
    return ::ulpscope::same::name(static_cast<F>(x)); \
  } \
  ULPSCOPE_IN_NAMESPACES(name)
#define ULPSCOPE_OF_TWO(name, Type) \
  ULPSCOPE_ON_BOTH double ulpscope_same_##name(double x, double y) { \
    return ::ulpscope::same::name(x, y); \
  } \
  ULPSCOPE_ON_BOTH float ulpscope_same_##name(float x, float y) { \
    return ::ulpscope::same::name(x, y); \
  } \
  ULPSCOPE_ON_BOTH float ulpscope_same_##name##f(float x, float y) { \
    return ::ulpscope::same::name(x, y); \
  } \
  template <class T, class U, class F = ::ulpscope::promotion::Common<T, U>> \
  ULPSCOPE_ON_BOTH decltype(T() + U() + F()) ulpscope_same_##name(T x, U y) { \
    return ::ulpscope::same::name(static_cast<F>(x), static_cast<F>(y)); \
  } \
  ULPSCOPE_IN_NAMESPACES(name)
#define ULPSCOPE_PAIR(name, own, T) \
  ULPSCOPE_ON_BOTH void ulpscope_same_##own(T x, T* sine, T* cosine) { \
    ::ulpscope::same::name(x, sine, cosine); \
  }
#define ULPSCOPE_PAIRS(name) \
  ULPSCOPE_PAIR(name, name, double) ULPSCOPE_PAIR(name, name, float) \
  ULPSCOPE_PAIR(name, name##f, float) ULPSCOPE_IN_NAMESPACES(name)

ULPSCOPE_SAME_MATH_UNARY(ULPSCOPE_OF_ONE)
ULPSCOPE_SAME_MATH_BINARY(ULPSCOPE_OF_TWO)
ULPSCOPE_PAIRS(sincos)
ULPSCOPE_PAIRS(sincospi)
// clang-format on

#if !defined(__CUDACC_RTC__) && __cplusplus >= 201703L
namespace std {
// C++ builds this one from other operations, and it stays as it is.
template <class X, class Y, class Z>
auto ulpscope_same_hypot(X x, Y y, Z z) {
  return std::hypot(x, y, z);
}
}  // namespace std
#endif

ULPSCOPE_ON_BOTH float ulpscope_same_fdividef(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdiv_rn(a, b);
#else
  return a / b;
#endif
}

#undef ULPSCOPE_ON_BOTH
#undef ULPSCOPE_IN_NAMESPACES
#undef ULPSCOPE_OF_ONE
#undef ULPSCOPE_OF_TWO
#undef ULPSCOPE_PAIR
#undef ULPSCOPE_PAIRS

#include "same_math_names.h"
#ifdef __CUDA_ARCH__
#include "same_math_builtins.h"
#endif
