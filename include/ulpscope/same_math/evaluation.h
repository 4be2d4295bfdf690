#pragma once

#include "binary32.h"

// How a `Function` of binary32.h is run, in either format.
namespace ulpscope {
namespace same {
namespace detail {

// Unless the compiler may use the FMA instructions of x86-64 anyway, each function is compiled with
// them and without, and the CPU is asked. Without them, the C library's fma gives the same bits.
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__CUDA_ARCH__)
template <class Way, class Float, class... More>
__attribute__((target("fma"))) ULPSCOPE_SAME_FUNCTION Float with_fma(Float x, More... more) {
  return Way::of(x, more...);
}
template <class Way, class Float, class... More>
ULPSCOPE_SAME_RARE Float without_fma(Float x, More... more) {
  return Way::of(x, more...);
}
template <class Way, class Float, class... More>
ULPSCOPE_SAME_INLINE Float run(Float x, More... more) {
  return __builtin_cpu_supports("fma") ? with_fma<Way>(x, more...) : without_fma<Way>(x, more...);
}
#else
template <class Way, class Float, class... More>
ULPSCOPE_SAME_INLINE Float run(Float x, More... more) {
  return Way::of(x, more...);
}
#endif

template <class Function>
struct InBinary64 {
  template <class... Doubles>
  static ULPSCOPE_SAME_INLINE double of(Doubles... x) {
    return hidden(Function::binary64(hidden(x)...).value).value;
  }
};

template <class Function>
struct InBinary32 {
  struct Surely {
    template <class... Floats>
    static ULPSCOPE_SAME_INLINE float of(Floats... x) {
      return rounded_from_binary64<Function>(widened(x)...);
    }
  };
  template <class... Floats>
  static ULPSCOPE_SAME_RARE float surely(Floats... x) {
    return run<Surely>(x...);
  }
  template <class... Floats>
  static ULPSCOPE_SAME_INLINE float of(Floats... x) {
#ifdef __CUDA_ARCH__
    // Each branch costs a GPU several instructions, and an estimate that is not used does no harm.
    const Number estimate = Function::estimate(as_binary64(x)...);
    const bool covered = Function::covers(x...);
    const bool settled = settles_rounding(estimate, Function::estimate_bits);
    const float result = static_cast<float>(estimate.value);
    return ULPSCOPE_SAME_SELDOM(!(covered & settled)) ? surely(x...) : result;
#else
    if (!ULPSCOPE_SAME_SELDOM(!Function::covers(x...))) {
      const Number estimate = Function::estimate(as_binary64(x)...);
      if (!ULPSCOPE_SAME_SELDOM(!settles_rounding(estimate, Function::estimate_bits))) {
        return hidden_float(static_cast<float>(estimate.value));
      }
    }
    return surely(x...);
#endif
  }
};

/// As in <cmath>, integers count as binary64. Wider and narrower formats do not compile.
ULPSCOPE_SAME_INLINE double promoted(double x) { return x; }
ULPSCOPE_SAME_INLINE double promoted(float x) { return widened(x).value; }
template <class Integer, class = decltype(Integer() % 2)>
ULPSCOPE_SAME_INLINE double promoted(Integer x) {
  return static_cast<double>(x);
}

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
