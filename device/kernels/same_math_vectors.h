// The last part of same_math_library.cpp: the routines that vectorised loops call in glibc's
// libmvec. Each takes its lanes one at a time. A name is _ZGV, a letter for the instruction set, N
// or M for "no mask" or "mask", the number of lanes, a letter for each operand, and the function.
#pragma once

// NOLINTBEGIN(misc-definitions-in-headers): one file includes it.
// clang-format off
#if defined(__x86_64__)
// Clang passes a wide vector in memory unless the whole file is compiled for AVX, so the entries are
// in assembly. Each stores its first operand, and 64 bytes on the `count` registers of kind `r`
// that hold the others. It calls `function` with that place, and returns what is then first.
__asm__(R"(
.macro ulpscope_vector symbol, lanes, function, v, own, r, size, count
  .pushsection .text.\symbol,"ax",@progbits
  .weak \symbol
  .protected \symbol
  .type \symbol,@function
\symbol:
  .cfi_startproc
  endbr64
  sub $328, %rsp
  .cfi_adjust_cfa_offset 328
  \v\()movups %\own\()mm0, (%rsp)
  .irp n,1,2,3,4,5,6,7
    .if \n <= \count
      \v\()movups %\r\()mm\n, 64+(\n-1)*\size(%rsp)
    .endif
  .endr
  .if \count == 8
    vmovups 336(%rsp), %xmm1
    vmovups %xmm1, 176(%rsp)
  .endif
  .ifnb \v
    vzeroupper
  .endif
  mov %rsp, %rdi
  mov $\lanes, %esi
  call \function
  \v\()movups (%rsp), %\own\()mm0
  add $328, %rsp
  .cfi_adjust_cfa_offset -328
  ret
  .cfi_endproc
  .size \symbol, .-\symbol
  .popsection
.endm
)");

#define ULPSCOPE_ENTRY(isa, lanes, kinds, name, registers) \
  __asm__("ulpscope_vector _ZGV" #isa "N" #lanes #kinds "_" #name ", " #lanes \
          ", ulpscope_lanes_" #name ", " registers);
#define ULPSCOPE_LANES(name, T, ...) \
  ULPSCOPE_INSIDE void ulpscope_lanes_##name(T* x, int lanes) { \
    for (int lane = 0; lane < lanes; ++lane) { \
      __VA_ARGS__; \
    } \
  }
#define ULPSCOPE_ENTRIES(...) ULPSCOPE_FOUR_ENTRIES(__VA_ARGS__)
#define ULPSCOPE_FOUR_ENTRIES(name, kinds, sse, avx, avx512, in_sse, in_avx, in_wider) \
  ULPSCOPE_ENTRY(b, sse, kinds, name, ", x, x, 16, " #in_sse) \
  ULPSCOPE_ENTRY(c, avx, kinds, name, "v, y, " in_avx) \
  ULPSCOPE_ENTRY(d, avx, kinds, name, "v, y, y, 32, " #in_wider) \
  ULPSCOPE_ENTRY(e, avx512, kinds, name, "v, z, z, 64, " #in_wider)

#define ULPSCOPE_VECTORS_1(name, T, ...) \
  ULPSCOPE_LANES(name, T, x[lane] = ulpscope_linked_##name(x[lane])) \
  ULPSCOPE_ENTRIES(name, v, __VA_ARGS__, 0, "y, 32, 0", 0)
#define ULPSCOPE_VECTORS_2(name, T, ...) \
  ULPSCOPE_LANES(name, T, x[lane] = ulpscope_linked_##name(x[lane], x[lane + 64 / sizeof(T)])) \
  ULPSCOPE_ENTRIES(name, vv, __VA_ARGS__, 1, "y, 32, 1", 1)
#define ULPSCOPE_VECTORS(operands, name) \
  ULPSCOPE_VECTORS_##operands(name, double, 2, 4, 8) \
  ULPSCOPE_VECTORS_##operands(name##f, float, 4, 8, 16)

// sincos takes two vectors of pointers, which AVX without AVX2 holds two to a register.
#define ULPSCOPE_SINCOS_LANES(name, T) \
  ULPSCOPE_LANES(name, T, T** const to = reinterpret_cast<T**>(x + 64 / sizeof(T)); \
                 ulpscope_linked_##name(x[lane], to[lane], to[lanes + lane]))
ULPSCOPE_SINCOS_LANES(sincos, double)
ULPSCOPE_SINCOS_LANES(sincosf, float)
ULPSCOPE_ENTRIES(sincos, vvv, 2, 4, 8, 2, "x, 16, 4", 2)
ULPSCOPE_ENTRIES(sincosf, vvv, 4, 8, 16, 4, "x, 16, 8", 4)

#elif defined(__aarch64__)
#define ULPSCOPE_NEON(name, T, lanes, kinds, parameters, operands) \
  typedef T Vector##lanes##name __attribute__((vector_size(lanes * sizeof(T)))); \
  ULPSCOPE_EXPORTED __attribute__((aarch64_vector_pcs)) Vector##lanes##name \
  _ZGVnN##lanes##kinds##_##name(parameters(Vector##lanes##name)) { \
    for (int lane = 0; lane < lanes; ++lane) { \
      x[lane] = ulpscope_linked_##name operands; \
    } \
    return x; \
  }
#ifdef __clang__
// Before version 18, it compiles SVE only if the whole file is for that.
#define ULPSCOPE_SVE(name, T, Vector, kinds, parameters, operands)
#else
#pragma GCC push_options
#pragma GCC target("+sve")
#include <arm_sve.h>
#pragma GCC pop_options
// A vector has at most 256 bytes.
#define ULPSCOPE_SVE(name, T, Vector, kinds, parameters, operands) \
  ULPSCOPE_EXPORTED __attribute__((target("+sve"))) Vector \
  _ZGVsMx##kinds##_##name(parameters(Vector), svbool_t mask) { \
    const Vector given_x = x, given_y = ULPSCOPE_LAST_##kinds; \
    { \
      T x[256 / sizeof(T)], y[256 / sizeof(T)], is_wanted[256 / sizeof(T)] = {}; \
      svst1(mask, x, given_x), svst1(mask, y, given_y); \
      svst1(mask, is_wanted, ULPSCOPE_ONES_##T); \
      for (unsigned lane = 0; lane < svlen(given_x); ++lane) { \
        x[lane] = is_wanted[lane] == 0 ? 0 : ulpscope_linked_##name operands; \
      } \
      return svld1(mask, x); \
    } \
  }
#define ULPSCOPE_LAST_v x
#define ULPSCOPE_LAST_vv y
#define ULPSCOPE_ONES_float svdup_f32(1)
#define ULPSCOPE_ONES_double svdup_f64(1)
#endif
#define ULPSCOPE_ROUTINES(name, ...) \
  ULPSCOPE_NEON(name, double, 2, __VA_ARGS__) \
  ULPSCOPE_NEON(name##f, float, 2, __VA_ARGS__) \
  ULPSCOPE_NEON(name##f, float, 4, __VA_ARGS__) \
  ULPSCOPE_SVE(name, double, svfloat64_t, __VA_ARGS__) \
  ULPSCOPE_SVE(name##f, float, svfloat32_t, __VA_ARGS__)
#define ULPSCOPE_X(Vector) Vector x
#define ULPSCOPE_X_Y(Vector) Vector x, Vector y
#define ULPSCOPE_VECTORS_1(name) ULPSCOPE_ROUTINES(name, v, ULPSCOPE_X, (x[lane]))
#define ULPSCOPE_VECTORS_2(name) ULPSCOPE_ROUTINES(name, vv, ULPSCOPE_X_Y, (x[lane], y[lane]))
#define ULPSCOPE_VECTORS(operands, name) ULPSCOPE_VECTORS_##operands(name)

#else
#define ULPSCOPE_VECTORS(operands, name)
#endif

#define ULPSCOPE_UNARY_VECTORS(name, Type) ULPSCOPE_VECTORS(1, name)
#define ULPSCOPE_BINARY_VECTORS(name, Type) ULPSCOPE_VECTORS(2, name)
ULPSCOPE_SAME_MATH_UNARY(ULPSCOPE_UNARY_VECTORS)
ULPSCOPE_SAME_MATH_BINARY(ULPSCOPE_BINARY_VECTORS)
// clang-format on
// NOLINTEND(misc-definitions-in-headers)
