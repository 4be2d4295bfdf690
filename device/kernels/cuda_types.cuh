// What operations.h needs from an NVIDIA GPU. Narrow formats are written as PTX instructions, so
// that NVRTC alone is enough and no toolkit header has to be found.
#pragma once

#define ULPSCOPE_FUNCTION static __device__ __forceinline__

// Defining a lower one runs an older generation's code on a newer GPU.
#ifndef ULPSCOPE_CAPABILITY
#define ULPSCOPE_CAPABILITY (__CUDA_ARCH__ / 10)
#endif

using Index = long long;
using boolean = bool;
using i8 = signed char;
using u8 = unsigned char;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

struct f16 {
  u16 bits;
  f16() = default;
  __device__ explicit f16(f32 value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ f32 widened() const {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

struct bf16 {
  u16 bits;
  bf16() = default;
  __device__ explicit bf16(f32 value) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ f32 widened() const { return __uint_as_float(u32{bits} << 16); }
};

// The narrowing modes do not use the ordinary units at all.
ULPSCOPE_FUNCTION f32 narrowed(f32 value) { return value; }

struct tf32 {
  u32 bits;
};
struct e4m3 {
  u8 bits;
};
struct e5m2 {
  u8 bits;
};

#define ULPSCOPE_UNARY(T, name, instruction)                         \
  ULPSCOPE_FUNCTION T name(T a) {                                    \
    T r;                                                             \
    asm(instruction "." #T " %0, %1;" : "=h"(r.bits) : "h"(a.bits)); \
    return r;                                                        \
  }

// With no rounding suffix, as in cuda_fp16.h, these may be fused when --fmad allows.
#define ULPSCOPE_BINARY(T, symbol, instruction)                                       \
  ULPSCOPE_FUNCTION T operator symbol(T a, T b) {                                     \
    T r;                                                                              \
    asm(instruction "." #T " %0, %1, %2;" : "=h"(r.bits) : "h"(a.bits), "h"(b.bits)); \
    return r;                                                                         \
  }

#define ULPSCOPE_COMPARISON(T, symbol, relation)                                      \
  ULPSCOPE_FUNCTION bool operator symbol(T a, T b) {                                  \
    u32 r;                                                                            \
    asm("{ .reg .pred p; setp." relation "." #T " p, %1, %2; selp.u32 %0, 1, 0, p; }" \
        : "=r"(r)                                                                     \
        : "h"(a.bits), "h"(b.bits));                                                  \
    return r != 0;                                                                    \
  }

// No generation divides or takes roots in 16 bits. Rounding the binary32 result again is harmless.
#define ULPSCOPE_16_BIT_ARITHMETIC(T)                                                            \
  ULPSCOPE_UNARY(T, operator-, "neg")                                                            \
  ULPSCOPE_UNARY(T, fabs, "abs")                                                                 \
  ULPSCOPE_COMPARISON(T, ==, "eq")                                                               \
  ULPSCOPE_COMPARISON(T, !=, "neu")                                                              \
  ULPSCOPE_COMPARISON(T, <, "lt")                                                                \
  ULPSCOPE_COMPARISON(T, <=, "le")                                                               \
  ULPSCOPE_COMPARISON(T, >, "gt")                                                                \
  ULPSCOPE_COMPARISON(T, >=, "ge")                                                               \
  ULPSCOPE_FUNCTION T operator/(T a, T b) { return T(a.widened() / b.widened()); }               \
  ULPSCOPE_FUNCTION T sqrt(T a) { return T(sqrtf(a.widened())); }                                \
  ULPSCOPE_FUNCTION T fma(T a, T b, T c) {                                                       \
    T r;                                                                                         \
    asm("fma.rn." #T " %0, %1, %2, %3;" : "=h"(r.bits) : "h"(a.bits), "h"(b.bits), "h"(c.bits)); \
    return r;                                                                                    \
  }

ULPSCOPE_16_BIT_ARITHMETIC(f16)
ULPSCOPE_16_BIT_ARITHMETIC(bf16)
ULPSCOPE_BINARY(f16, +, "add")
ULPSCOPE_BINARY(f16, -, "sub")
ULPSCOPE_BINARY(f16, *, "mul")

#if ULPSCOPE_CAPABILITY >= 90
ULPSCOPE_BINARY(bf16, +, "add")
ULPSCOPE_BINARY(bf16, -, "sub")
ULPSCOPE_BINARY(bf16, *, "mul")
#else
// Before 9.0, fma is the only bfloat16 arithmetic.
ULPSCOPE_FUNCTION bf16 operator+(bf16 a, bf16 b) { return fma(a, bf16(1.0F), b); }
ULPSCOPE_FUNCTION bf16 operator-(bf16 a, bf16 b) { return fma(b, bf16(-1.0F), a); }
ULPSCOPE_FUNCTION bf16 operator*(bf16 a, bf16 b) { return fma(a, b, bf16(-0.0F)); }
#endif
