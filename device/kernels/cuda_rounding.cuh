// Directed rounding and conversions. A GPU has no mode register, so the operands' type carries the
// mode to the intrinsic or instruction that has it.
#pragma once

#include "cuda_types.cuh"

enum class Mode { zero, up, down };

template <class T, Mode mode>
struct Directed {
  T value;
  __device__ explicit Directed(T initial) : value(initial) {}
  __device__ operator T() const { return value; }
};

template <class T>
using Zero = Directed<T, Mode::zero>;
template <class T>
using Up = Directed<T, Mode::up>;
template <class T>
using Down = Directed<T, Mode::down>;

template <Mode mode, class T>
ULPSCOPE_FUNCTION Directed<T, mode> directed(T value) {
  return Directed<T, mode>(value);
}

#define ULPSCOPE_EACH_MODE(define, ...)                                             \
  define(Mode::zero, rz, "rz", __VA_ARGS__) define(Mode::up, ru, "rp", __VA_ARGS__) \
      define(Mode::down, rd, "rm", __VA_ARGS__)

#define ULPSCOPE_OPERATOR(mode, T, symbol, call)                                                  \
  ULPSCOPE_FUNCTION Directed<T, mode> operator symbol(Directed<T, mode> a, Directed<T, mode> b) { \
    return directed<mode>(call(a.value, b.value));                                                \
  }

#define ULPSCOPE_ARITHMETIC(mode, suffix, ptx, T, prefix, fused)                           \
  ULPSCOPE_OPERATOR(mode, T, +, prefix##add_##suffix)                                      \
  ULPSCOPE_OPERATOR(mode, T, -, prefix##sub_##suffix)                                      \
  ULPSCOPE_OPERATOR(mode, T, *, prefix##mul_##suffix)                                      \
  ULPSCOPE_OPERATOR(mode, T, /, prefix##div_##suffix)                                      \
  ULPSCOPE_FUNCTION T sqrt(Directed<T, mode> a) { return prefix##sqrt_##suffix(a); }       \
  ULPSCOPE_FUNCTION T fma(Directed<T, mode> a, Directed<T, mode> b, Directed<T, mode> c) { \
    return fused##suffix(a, b, c);                                                         \
  }

ULPSCOPE_EACH_MODE(ULPSCOPE_ARITHMETIC, f32, __f, __fmaf_)
ULPSCOPE_EACH_MODE(ULPSCOPE_ARITHMETIC, f64, __d, __fma_)

template <class T>
struct As {};

template <class R, class T>
ULPSCOPE_FUNCTION R convert(As<R>, T a) {
  return static_cast<R>(a);
}

// Rounding to a whole number is left to the conversion that follows, which has the mode.
template <class T, Mode mode>
ULPSCOPE_FUNCTION Directed<T, mode> rint(Directed<T, mode> a) {
  return a;
}

#define ULPSCOPE_INTRINSIC(mode, suffix, ptx, R, T, name) \
  ULPSCOPE_FUNCTION R convert(As<R>, Directed<T, mode> a) { return name##suffix(a.value); }

ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f32, f64, __double2float_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f32, i32, __int2float_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f32, u32, __uint2float_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f32, i64, __ll2float_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f32, u64, __ull2float_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f64, i64, __ll2double_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, f64, u64, __ull2double_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, i32, f32, __float2int_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, u32, f32, __float2uint_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, i64, f32, __float2ll_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, u64, f32, __float2ull_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, i32, f64, __double2int_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, u32, f64, __double2uint_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, i64, f64, __double2ll_)
ULPSCOPE_EACH_MODE(ULPSCOPE_INTRINSIC, u64, f64, __double2ull_)

// A place is an operand constraint of inline PTX, which names the register class.
#define ULPSCOPE_CVT(R, operand_type, instruction, result_place, result, place, operand) \
  ULPSCOPE_FUNCTION R convert(As<R>, operand_type a) {                                   \
    R r;                                                                                 \
    asm("cvt" instruction " %0, %1;" : "=" result_place(result) : place(operand));       \
    return r;                                                                            \
  }

#define ULPSCOPE_NARROWING(R, T, from, place, field)                              \
  ULPSCOPE_CVT(R, T, ".rn." #R "." from, "h", r.bits, place, a field)             \
  ULPSCOPE_CVT(R, Zero<T>, ".rz." #R "." from, "h", r.bits, place, a.value field) \
  ULPSCOPE_CVT(R, Up<T>, ".rp." #R "." from, "h", r.bits, place, a.value field)   \
  ULPSCOPE_CVT(R, Down<T>, ".rm." #R "." from, "h", r.bits, place, a.value field)

#define ULPSCOPE_16_BIT_CONVERSIONS(T, other)               \
  ULPSCOPE_NARROWING(T, f32, "f32", "f", )                  \
  ULPSCOPE_NARROWING(T, f64, "f64", "d", )                  \
  ULPSCOPE_NARROWING(T, i32, "s32", "r", )                  \
  ULPSCOPE_NARROWING(T, u32, "u32", "r", )                  \
  ULPSCOPE_NARROWING(T, i64, "s64", "l", )                  \
  ULPSCOPE_NARROWING(T, u64, "u64", "l", )                  \
  ULPSCOPE_NARROWING(T, other, #other, "h", .bits)          \
  ULPSCOPE_CVT(f64, T, ".f64." #T, "d", r, "h", a.bits)     \
  ULPSCOPE_CVT(i32, T, ".rzi.s32." #T, "r", r, "h", a.bits) \
  ULPSCOPE_CVT(u32, T, ".rzi.u32." #T, "r", r, "h", a.bits) \
  ULPSCOPE_CVT(i64, T, ".rzi.s64." #T, "l", r, "h", a.bits) \
  ULPSCOPE_CVT(u64, T, ".rzi.u64." #T, "l", r, "h", a.bits) \
  ULPSCOPE_FUNCTION f32 convert(As<f32>, T a) { return a.widened(); }

ULPSCOPE_16_BIT_CONVERSIONS(f16, bf16)
ULPSCOPE_16_BIT_CONVERSIONS(bf16, f16)

ULPSCOPE_CVT(tf32, f32, ".rn.tf32.f32", "r", r.bits, "f", a)
ULPSCOPE_CVT(tf32, Zero<f32>, ".rz.tf32.f32", "r", r.bits, "f", a.value)

// What nvcuda::wmma's function of this name does.
ULPSCOPE_FUNCTION tf32 __float_to_tf32(f32 a) {
  tf32 r;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(r.bits) : "f"(a));
  return r;
}

// The FP8 instructions convert pairs, and only with saturation.
#define ULPSCOPE_8_BIT_CONVERSIONS(T)                                               \
  ULPSCOPE_FUNCTION T convert(As<T>, f32 a) {                                       \
    u16 pair;                                                                       \
    asm("cvt.rn.satfinite." #T "x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(a));         \
    return {static_cast<u8>(pair)};                                                 \
  }                                                                                 \
  ULPSCOPE_FUNCTION T convert(As<T>, f16 a) {                                       \
    u16 pair;                                                                       \
    asm("cvt.rn.satfinite." #T "x2.f16x2 %0, %1;" : "=h"(pair) : "r"(u32{a.bits})); \
    return {static_cast<u8>(pair)};                                                 \
  }                                                                                 \
  ULPSCOPE_FUNCTION f16 convert(As<f16>, T a) {                                     \
    u32 pair;                                                                       \
    asm("cvt.rn.f16x2." #T "x2 %0, %1;" : "=r"(pair) : "h"(u16{a.bits}));           \
    f16 r;                                                                          \
    r.bits = static_cast<u16>(pair);                                                \
    return r;                                                                       \
  }                                                                                 \
  ULPSCOPE_FUNCTION f32 convert(As<f32>, T a) { return convert(As<f16>(), a).widened(); }

ULPSCOPE_8_BIT_CONVERSIONS(e4m3)
ULPSCOPE_8_BIT_CONVERSIONS(e5m2)
