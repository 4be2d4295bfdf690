// What the generated ulpscope_user_case needs. It is C as well as C++, and includes nothing.
#pragma once

#ifdef __OPENCL_VERSION__
typedef unsigned long ulpscope_word;
#define ULPSCOPE_GLOBAL __global
#else
typedef unsigned long long ulpscope_word;
#define ULPSCOPE_GLOBAL
#endif

#ifdef __CUDACC__
#define ULPSCOPE_DEVICE __device__
#else
#define ULPSCOPE_DEVICE
#endif
#define ULPSCOPE_LOCAL __attribute__((__unused__)) static ULPSCOPE_DEVICE

#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define ULPSCOPE_ENTRY ULPSCOPE_DEVICE
#define ULPSCOPE_APART(function) function
#else
#ifdef __cplusplus
#define ULPSCOPE_ENTRY extern "C"
#else
#define ULPSCOPE_ENTRY
#endif
// Through a volatile pointer, so that the function is compiled as it would be on its own.
#define ULPSCOPE_APART(function)                              \
  __extension__({                                             \
    __typeof__(&function) volatile ulpscope_apart = function; \
    ulpscope_apart;                                           \
  })
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define ULPSCOPE_RETURN(type, ...)                                                 \
  static_assert(sizeof(__VA_ARGS__) == sizeof(type), "spell out the return type"); \
  return __VA_ARGS__
#else
#define ULPSCOPE_RETURN(type, ...) return __VA_ARGS__
#endif

#define ULPSCOPE_CONVERSIONS(format, Float, Integer)                          \
  ULPSCOPE_LOCAL Float ulpscope_to_##format(ulpscope_word ulpscope_given) {   \
    union {                                                                   \
      Integer ulpscope_bits;                                                  \
      Float ulpscope_value;                                                   \
    } ulpscope_both;                                                          \
    ulpscope_both.ulpscope_bits = (Integer)ulpscope_given;                    \
    return ulpscope_both.ulpscope_value;                                      \
  }                                                                           \
  ULPSCOPE_LOCAL ulpscope_word ulpscope_from_##format(Float ulpscope_value) { \
    union {                                                                   \
      Integer ulpscope_bits;                                                  \
      Float ulpscope_value;                                                   \
    } ulpscope_both;                                                          \
    ulpscope_both.ulpscope_value = ulpscope_value;                            \
    return ulpscope_both.ulpscope_bits;                                       \
  }

ULPSCOPE_CONVERSIONS(f32, float, unsigned)
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
ULPSCOPE_CONVERSIONS(f64, double, ulpscope_word)
#endif

#if !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
typedef union {
  ulpscope_word ulpscope_words[2];
  long double ulpscope_value;
} ulpscope_long;

ULPSCOPE_LOCAL long double ulpscope_to_long(ulpscope_word ulpscope_low,
                                            ulpscope_word ulpscope_high) {
  const ulpscope_long ulpscope_both = {{ulpscope_low, ulpscope_high}};
  return ulpscope_both.ulpscope_value;
}

ULPSCOPE_LOCAL void ulpscope_from_long(long double ulpscope_value, ulpscope_word* ulpscope_low,
                                       ulpscope_word* ulpscope_high) {
  ulpscope_long ulpscope_both = {{0, 0}};
  ulpscope_both.ulpscope_value = ulpscope_value;
  *ulpscope_low = ulpscope_both.ulpscope_words[0];
#if __LDBL_MANT_DIG__ == 64  // The other six bytes are padding.
  *ulpscope_high = ulpscope_both.ulpscope_words[1] & 0xffff;
#else
  *ulpscope_high = ulpscope_both.ulpscope_words[1];
#endif
}
#endif
