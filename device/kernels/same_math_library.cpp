// The functions of same_math.h under every name by which compiled programs reach the C library's.
// CMake makes the libraries to link and to preload from this, and the mode same-math compiles it
// for each target. It needs no C++ library, so that C and Fortran can link it.
#include <errno.h>
#include <fenv.h>
#include <ulpscope/same_math.h>

// A program's own definition wins, as it does over the C library's. Protected names serve the
// libraries that a program loads, and cannot be taken away from a library that holds this one.
#define ULPSCOPE_EXPORTED extern "C" __attribute__((weak, visibility("protected")))
#define ULPSCOPE_INSIDE extern "C" __attribute__((weak, used, visibility("hidden")))
#define ULPSCOPE_ALIAS(symbol, name)                                                          \
  ULPSCOPE_EXPORTED decltype(ulpscope_linked_##name) ulpscope_alias_##symbol __asm__(#symbol) \
      __attribute__((alias("ulpscope_linked_" #name)));

// Linking with --undefined=ulpscope_same_math takes this file even where -lm comes first.
ULPSCOPE_EXPORTED void ulpscope_same_math() {}

extern "C" int signgam;

namespace {

bool rounds_to_nearest() {
  static const volatile double tiny = 0x1p-60;
  return __builtin_expect(1 + tiny == 1 - tiny, 1);
}

// The functions assume rounding to nearest, so they get that whatever the program has chosen.
template <class Result, class... Operands>
__attribute__((noinline, cold)) Result rounding_to_nearest(Result (*function)(Operands...),
                                                           Operands... operands) {
  struct Scope {
    fenv_t before;
    Scope() { fegetenv(&before), fesetround(FE_TONEAREST); }
    ~Scope() { fesetenv(&before); }
  } scope;
  Result (*const volatile apart)(Operands...) = function;
  return apart(operands...);
}

enum class Kind { zero, ordinary, infinite, nan };

// From the bits, since the program may treat subnormal numbers as zero.
template <class Bits, class T>
Kind kind_by_bits(T value, Bits infinity) {
  Bits bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const Bits doubled = bits << 1;
  if (__builtin_expect(doubled - 1 < 2 * infinity - 1, 1)) {
    return Kind::ordinary;
  }
  if (doubled == 0) {
    return Kind::zero;
  }
  return doubled == 2 * infinity ? Kind::infinite : Kind::nan;
}
Kind kind_of(float value) { return kind_by_bits(value, 0x7f800000U); }
Kind kind_of(double value) { return kind_by_bits(value, 0x7ff0000000000000ULL); }

// C17 7.12.1. `name` has a space on either side.
template <class T>
__attribute__((noinline, cold)) void set_errno(const char* name, Kind result, T x, T y) {
  const Kind worst = kind_of(x) > kind_of(y) ? kind_of(x) : kind_of(y);
  const bool is_never_zero =
      __builtin_strstr(" atan2 erfc exp exp10 exp2 pow tgamma ", name) != nullptr &&
      kind_of(x) != Kind::zero;
  if (result == Kind::nan && worst != Kind::nan) {
    errno = EDOM;
  } else if (worst < Kind::infinite && (result == Kind::infinite || is_never_zero)) {
    errno = ERANGE;
  }
}

template <class T>
T with_errno(const char* name, T result, T x, T y = 1) {
  if (kind_of(result) != Kind::ordinary) {
    set_errno(name, kind_of(result), x, y);
  }
  return result;
}

namespace of_c {
using namespace ulpscope::same;

template <class T>
T lgamma(T x) {
  return lgamma_r(x, &signgam);
}
}  // namespace of_c

}  // namespace

// clang-format off
#define ULPSCOPE_DEFINE(Result, name, parameters, operands, ...) \
  ULPSCOPE_INSIDE Result ulpscope_linked_##name parameters { \
    if (!rounds_to_nearest()) { \
      return rounding_to_nearest(ulpscope_linked_##name, ULPSCOPE_LIST operands); \
    } \
    __VA_ARGS__; \
  }
#define ULPSCOPE_LIST(...) __VA_ARGS__

// glibc before 2.31 has programs call __exp_finite under -ffinite-math-only.
#define ULPSCOPE_NAMES(name, f, bits) \
  ULPSCOPE_ALIAS(name##f, name##f) \
  ULPSCOPE_ALIAS(__##name##f##_finite, name##f) \
  ULPSCOPE_ALIAS(name##bits, name##f)
#define ULPSCOPE_ALL_NAMES(name) \
  ULPSCOPE_NAMES(name, f, f32) ULPSCOPE_NAMES(name, , f64) ULPSCOPE_ALIAS(name##f32x, name)

#define ULPSCOPE_ONE(name, f, T) \
  ULPSCOPE_DEFINE(T, name##f, (T x), (x), \
                  return with_errno(" " #name " ", of_c::name(x), x))
#define ULPSCOPE_TWO(name, f, T) \
  ULPSCOPE_DEFINE(T, name##f, (T x, T y), (x, y), \
                  return with_errno(" " #name " ", of_c::name(x, y), x, y))
#define ULPSCOPE_PAIR(name, f, T) \
  ULPSCOPE_DEFINE(void, name##f, (T x, T* sine, T* cosine), (x, sine, cosine), \
                  of_c::name(x, sine, cosine); with_errno(" sin ", *sine, x))
#define ULPSCOPE_BOTH(DEFINE, name) DEFINE(name, f, float) DEFINE(name, , double)

#define ULPSCOPE_UNARY(name, Type) ULPSCOPE_BOTH(ULPSCOPE_ONE, name) ULPSCOPE_ALL_NAMES(name)
#define ULPSCOPE_BINARY(name, Type) ULPSCOPE_BOTH(ULPSCOPE_TWO, name) ULPSCOPE_ALL_NAMES(name)

// The old __gamma_r_finite is tgamma, whose caller negates the result if the sign is negative.
#define ULPSCOPE_GAMMAS(name, f, T) \
  ULPSCOPE_DEFINE(T, lgamma##f##_r, (T x, int* sign), (x, sign), \
                  return with_errno(" lgamma ", of_c::lgamma_r(x, sign), x)) \
  ULPSCOPE_EXPORTED T __gamma##f##_r_finite(T x, int* sign) { \
    *sign = 0; \
    return ulpscope_linked_tgamma##f(x); \
  } \
  ULPSCOPE_ALIAS(lgamma##f##_r, lgamma##f##_r) \
  ULPSCOPE_ALIAS(__lgamma##f##_r_finite, lgamma##f##_r)

ULPSCOPE_SAME_MATH_UNARY(ULPSCOPE_UNARY)
ULPSCOPE_SAME_MATH_BINARY(ULPSCOPE_BINARY)
ULPSCOPE_BOTH(ULPSCOPE_PAIR, sincos) ULPSCOPE_ALL_NAMES(sincos)
ULPSCOPE_BOTH(ULPSCOPE_PAIR, sincospi) ULPSCOPE_ALL_NAMES(sincospi)
ULPSCOPE_BOTH(ULPSCOPE_GAMMAS, lgamma)
ULPSCOPE_ALIAS(lgammaf32_r, lgammaf_r)
ULPSCOPE_ALIAS(lgammaf64_r, lgamma_r) ULPSCOPE_ALIAS(lgammaf32x_r, lgamma_r)
// The obsolete gamma and pow10 are left out, since programs' own libraries use those names.
// clang-format on

#include "same_math_vectors.h"
