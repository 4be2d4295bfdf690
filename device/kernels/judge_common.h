// What the judges that run on both the CPU and the GPU have in common. On a GPU they share a module
// with the code under test, so they keep to integers and binary64, which its flags leave alone.
#pragma once

#ifdef __CUDACC__
#define ULPSCOPE_SHARED __device__ __forceinline__
#define ULPSCOPE_PRAGMA(text) _Pragma(#text)
#define ULPSCOPE_UNROLLED(times) ULPSCOPE_PRAGMA(unroll times)
#else
#define ULPSCOPE_SHARED inline __attribute__((always_inline))
#define ULPSCOPE_UNROLLED(times)
#endif

namespace ulpscope::filter {

using Word = unsigned;
using Wide = unsigned long long;

#ifdef __CUDACC__
constexpr bool is_on_gpu = true;

ULPSCOPE_SHARED Wide bits_of(double value) { return __double_as_longlong(value); }
ULPSCOPE_SHARED double double_of(Wide bits) { return __longlong_as_double(bits); }
ULPSCOPE_SHARED Word bits_of(float value) { return __float_as_uint(value); }
ULPSCOPE_SHARED float float_of(Word bits) { return __uint_as_float(bits); }
ULPSCOPE_SHARED double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
ULPSCOPE_SHARED float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
ULPSCOPE_SHARED double square_root(double value) { return __dsqrt_rn(value); }
ULPSCOPE_SHARED double whole_part(double value) { return trunc(value); }

// Good to two places; both operands are far from the ends of the range.
ULPSCOPE_SHARED float rough_quotient(float a, float b) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(b));
  return a * reciprocal;
}

// Not below the quotient of these two sizes, and within 2^-35 of it. The divisor is far from the
// ends of the range.
ULPSCOPE_SHARED double rough_quotient(double a, double b) {
  double reciprocal;  // Good to 2^-19, which one of Newton's steps squares.
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(b));
  return a * fused(fused(-b, reciprocal, 1 + 0x1p-36), reciprocal, reciprocal);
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
constexpr bool is_on_gpu = false;

ULPSCOPE_SHARED Wide bits_of(double value) { return __builtin_bit_cast(Wide, value); }
ULPSCOPE_SHARED double double_of(Wide bits) { return __builtin_bit_cast(double, bits); }
ULPSCOPE_SHARED Word bits_of(float value) { return __builtin_bit_cast(Word, value); }
ULPSCOPE_SHARED float float_of(Word bits) { return __builtin_bit_cast(float, bits); }
ULPSCOPE_SHARED double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
ULPSCOPE_SHARED float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
ULPSCOPE_SHARED double square_root(double value) { return __builtin_sqrt(value); }
ULPSCOPE_SHARED double whole_part(double value) { return __builtin_trunc(value); }
ULPSCOPE_SHARED double rough_quotient(double a, double b) { return a / b * (1 + 0x1p-50); }
ULPSCOPE_SHARED float rough_quotient(float a, float b) { return a / b; }
ULPSCOPE_SHARED double widened(Word bits) { return float_of(bits); }
ULPSCOPE_SHARED Word count_if_less(Word a, Word b) { return float_of(a) < float_of(b) ? 1 : 0; }
#endif

ULPSCOPE_SHARED double magnitude(double value) { return double_of(bits_of(value) << 1 >> 1); }
ULPSCOPE_SHARED bool has_sign(double value) { return bits_of(value) >> 63 != 0; }
ULPSCOPE_SHARED double with_sign(double value, bool negative) {
  return double_of(bits_of(magnitude(value)) | (negative ? Wide{1} << 63 : 0));
}
ULPSCOPE_SHARED double infinity() { return double_of(Wide{0x7ff} << 52); }
ULPSCOPE_SHARED double not_a_number() { return double_of(Wide{0xfff} << 51); }
ULPSCOPE_SHARED bool is_finite(double value) { return magnitude(value) < infinity(); }
ULPSCOPE_SHARED double counted(Word count) { return double_of(bits_of(0x1p52) | count) - 0x1p52; }
// Of a size below 2^52.
ULPSCOPE_SHARED double nearest_whole(double size) { return size + 0x1p52 - 0x1p52; }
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
