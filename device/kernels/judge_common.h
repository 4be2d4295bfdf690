// What the judges that run on both the CPU and the GPU have in common. On a GPU they share a module
// with the code under test, so they keep to integers and binary64, which its flags leave alone.
#pragma once

#ifdef __CUDACC__
#define ULPSCOPE_SHARED __device__ __forceinline__
#else
#define ULPSCOPE_SHARED inline __attribute__((always_inline))
#endif

namespace ulpscope::filter {

using Word = unsigned;
using Wide = unsigned long long;

#ifdef __CUDACC__
ULPSCOPE_SHARED Wide bits_of(double value) { return __double_as_longlong(value); }
ULPSCOPE_SHARED double double_of(Wide bits) { return __longlong_as_double(bits); }
ULPSCOPE_SHARED Word bits_of(float value) { return __float_as_uint(value); }
ULPSCOPE_SHARED float float_of(Word bits) { return __uint_as_float(bits); }
ULPSCOPE_SHARED double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
ULPSCOPE_SHARED double square_root(double value) { return __dsqrt_rn(value); }

// Good to two places; both operands are far from the ends of the range.
ULPSCOPE_SHARED float rough_quotient(float a, float b) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(b));
  return a * reciprocal;
}

// Under --ftz a cast or a comparison would flush.
ULPSCOPE_SHARED double widened(Word bits) {
  double value;
  asm("cvt.f64.f32 %0, %1;" : "=d"(value) : "f"(float_of(bits)));
  return value;
}
ULPSCOPE_SHARED Word count_if_less(Word a, Word b) {
  Word all_ones;
  asm("set.lt.u32.f32 %0, %1, %2;" : "=r"(all_ones) : "f"(float_of(a)), "f"(float_of(b)));
  return -all_ones;
}
#else
ULPSCOPE_SHARED Wide bits_of(double value) { return __builtin_bit_cast(Wide, value); }
ULPSCOPE_SHARED double double_of(Wide bits) { return __builtin_bit_cast(double, bits); }
ULPSCOPE_SHARED Word bits_of(float value) { return __builtin_bit_cast(Word, value); }
ULPSCOPE_SHARED float float_of(Word bits) { return __builtin_bit_cast(float, bits); }
ULPSCOPE_SHARED double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
ULPSCOPE_SHARED double square_root(double value) { return __builtin_sqrt(value); }
ULPSCOPE_SHARED float rough_quotient(float a, float b) { return a / b; }
ULPSCOPE_SHARED double widened(Word bits) { return float_of(bits); }
ULPSCOPE_SHARED Word count_if_less(Word a, Word b) { return float_of(a) < float_of(b) ? 1 : 0; }
#endif

ULPSCOPE_SHARED double magnitude(double value) { return double_of(bits_of(value) << 1 >> 1); }
ULPSCOPE_SHARED double power_of_two(int exponent) {
  return double_of(static_cast<Wide>(exponent + 1023) << 52);
}

template <class T>
ULPSCOPE_SHARED T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
ULPSCOPE_SHARED T smaller(T a, T b) {
  return b < a ? b : a;
}

}  // namespace ulpscope::filter
