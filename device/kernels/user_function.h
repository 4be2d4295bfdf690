// Comes before a user's source, so that a CUDA file also builds for the CPU, and a C file for the
// GPU.
#pragma once

#ifdef __CUDACC__
#include "user_on_gpu.h"
#else
#include <math.h>
#include <stdint.h>
#include <string.h>

#define __device__
#define __host__
#define __global__
#define __constant__
#define __forceinline__ inline

inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }

// CUDA never fuses these operations, and volatile keeps a CPU's compiler from doing so.
template <class T>
inline T ulpscope_unfused(volatile T value) {
  return value;
}
inline float __fadd_rn(float a, float b) { return ulpscope_unfused(a) + ulpscope_unfused(b); }
inline float __fsub_rn(float a, float b) { return ulpscope_unfused(a) - ulpscope_unfused(b); }
inline float __fmul_rn(float a, float b) { return ulpscope_unfused(a * b); }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline double __dadd_rn(double a, double b) { return ulpscope_unfused(a) + ulpscope_unfused(b); }
inline double __dsub_rn(double a, double b) { return ulpscope_unfused(a) - ulpscope_unfused(b); }
inline double __dmul_rn(double a, double b) { return ulpscope_unfused(a * b); }
inline double __ddiv_rn(double a, double b) { return a / b; }
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __fsqrt_rn sqrtf
#define __dsqrt_rn sqrt

#ifdef ULPSCOPE_FOR_REFERENCE
// The reference must see these as calls, to replay what each target makes of them.
extern "C" {
float __expf(float) noexcept, __exp10f(float) noexcept, __logf(float) noexcept,
    __log2f(float) noexcept, __log10f(float) noexcept, __sinf(float) noexcept,
    __cosf(float) noexcept, __tanf(float) noexcept, __powf(float, float) noexcept,
    __fdividef(float, float) noexcept, rsqrtf(float) noexcept;
double rsqrt(double) noexcept;
}
inline float rsqrt(float x) { return rsqrtf(x); }
#else
// What a port to the CPU would write for the functions that only CUDA has.
#define __fdividef __fdiv_rn
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __powf powf
#define rsqrtf(x) (1 / sqrtf(x))
#define rsqrt(x) (1 / sqrt(x))
#endif
#endif

#define restrict __restrict__
