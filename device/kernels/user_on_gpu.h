// The parts of the C and C++ libraries that numerical functions use and NVRTC lacks.
#pragma once

#include "user_cmath.h"

#ifdef ULPSCOPE_USE_SAME_MATH
#undef pow
#include "ulpscope_use_same_math.h"
#endif

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;
#define _Bool bool
#define _Static_assert static_assert
// A case's arrays are the thread's own, and the real __ldg can read only global memory.
#define __ldg(address) (*(address))

// These have the bits that the C library gives them. Older NVRTCs have no constant for a NaN.
#define INFINITY (1.0F / 0.0F)
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#if __CUDACC_VER_MAJOR__ >= 13
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define ULPSCOPE_NAN_FUNCTION static constexpr
#else
#define NAN __int_as_float(0x7fc00000)
#define ULPSCOPE_NAN_FUNCTION static
#endif
#define MAXFLOAT 0x1.fffffep127F
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-SHRT_MAX - 1)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_Ef 2.7182818284590452354F
#define M_LOG2Ef 1.4426950408889634074F
#define M_LOG10Ef 0.43429448190325182765F
#define M_LN2f 0.69314718055994530942F
#define M_LN10f 2.30258509299404568402F
#define M_PIf 3.14159265358979323846F
#define M_PI_2f 1.57079632679489661923F
#define M_PI_4f 0.78539816339744830962F
#define M_1_PIf 0.31830988618379067154F
#define M_2_PIf 0.63661977236758134308F
#define M_2_SQRTPIf 1.12837916709551257390F
#define M_SQRT2f 1.41421356237309504880F
#define M_SQRT1_2f 0.70710678118654752440F

namespace std {

using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::memcpy, ::ptrdiff_t, ::size_t, ::uint8_t,
    ::uint16_t, ::uint32_t, ::uint64_t;

// Unlike CUDA's ::min and ::max, these compare, which matters for NaN.
template <class T>
constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}

template <class T>
constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}

template <class T>
constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return std::min(std::max(value, low), high);
}

template <class T>
void swap(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

template <class T>
struct numeric_limits;

#define ULPSCOPE_LIMITS(T, precision, step, tiniest, least, most) \
  template <>                                                     \
  struct numeric_limits<T> {                                      \
    static constexpr int digits = precision;                      \
    static constexpr T epsilon() { return step; }                 \
    static constexpr T denorm_min() { return tiniest; }           \
    static constexpr T min() { return least; }                    \
    static constexpr T max() { return most; }                     \
    static constexpr T lowest() { return -most; }                 \
    static constexpr T infinity() { return INFINITY; }            \
    ULPSCOPE_NAN_FUNCTION T quiet_NaN() { return NAN; }           \
  };
ULPSCOPE_LIMITS(float, 24, 0x1p-23F, 0x1p-149F, 0x1p-126F, 0x1.fffffep127F)
ULPSCOPE_LIMITS(double, 53, 0x1p-52, 0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp1023)

}  // namespace std

// The user's source lies in the global namespace, as it does for nvcc, unless it uses one of CUDA's
// names for something else. The namespace that it then gets has no name inside, so that what the
// function does not reach is not compiled.
#if defined(ULPSCOPE_C_IN_NAMESPACE)
#define ULPSCOPE_BEGIN_USER \
  namespace ulpscope_user { \
  namespace {
#elif defined(ULPSCOPE_CXX_IN_NAMESPACE)
#define ULPSCOPE_BEGIN_USER \
  namespace ulpscope_user { \
  namespace {               \
  ULPSCOPE_CMATH(ULPSCOPE_FORWARD)
#endif

#ifdef ULPSCOPE_BEGIN_USER
#define ULPSCOPE_END_USER(entry) \
  }                              \
  }                              \
  using ulpscope_user::entry;
#else
#define ULPSCOPE_BEGIN_USER
#define ULPSCOPE_END_USER(entry)
#endif
