#pragma once

// The steps that everything else is made of. Each is one operation of IEEE 754, rounded to nearest,
// whose result the optimiser cannot see into. So no flag can fuse, reorder or simplify them.
// Subnormal numbers, infinities and NaNs are dealt with as integers, so flushing changes nothing.

#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error "ulpscope/same_math.h cannot give the same bits with x87 arithmetic. Use -mfpmath=sse."
#endif
#if !defined(__CUDACC_RTC__) && !defined(__x86_64__) && !defined(__aarch64__)
#error "ulpscope/same_math.h is for x86-64, AArch64 and CUDA."
#endif
#if defined(__clang__) && defined(__CUDA__) && defined(__CUDA_ARCH__)
#error "For a GPU, compile ulpscope/same_math.h with nvcc or NVRTC. Clang may merge its steps."
#endif
static_assert(sizeof(0.1) == 8,
              "ulpscope/same_math.h cannot work with -fsingle-precision-constant.");

#ifdef __CUDACC__
#define ULPSCOPE_SAME_FUNCTION __host__ __device__ inline
#else
#define ULPSCOPE_SAME_FUNCTION inline
#endif
#define ULPSCOPE_SAME_INLINE __attribute__((always_inline)) ULPSCOPE_SAME_FUNCTION
#define ULPSCOPE_SAME_RARE __attribute__((noinline)) ULPSCOPE_SAME_FUNCTION
#define ULPSCOPE_SAME_SELDOM(condition) __builtin_expect(static_cast<long>(condition), 0)

namespace ulpscope {
namespace same {
namespace detail {

using Word = unsigned long long;

/// A binary64 number whose operators are those steps.
struct Number {
  ULPSCOPE_SAME_INLINE Number(double from) : value(from) {}
  double value;
};

#ifdef __CUDA_ARCH__

// CUDA never merges these intrinsics, so nothing has to be hidden.
ULPSCOPE_SAME_INLINE float hidden_float(float x) { return x; }
ULPSCOPE_SAME_INLINE Number hidden(double x) { return x; }

ULPSCOPE_SAME_INLINE Number operator+(Number a, Number b) { return __dadd_rn(a.value, b.value); }
ULPSCOPE_SAME_INLINE Number operator*(Number a, Number b) { return __dmul_rn(a.value, b.value); }
ULPSCOPE_SAME_INLINE Number fused(Number a, Number b, Number c) {
  return __fma_rn(a.value, b.value, c.value);
}
ULPSCOPE_SAME_INLINE Number reciprocal(Number x) { return __drcp_rn(x.value); }
ULPSCOPE_SAME_INLINE Number root(Number x) { return __dsqrt_rn(x.value); }
ULPSCOPE_SAME_INLINE Number magnitude(Number x) { return ::fabs(x.value); }

ULPSCOPE_SAME_INLINE Word bits_of(Number x) {
  return static_cast<Word>(__double_as_longlong(x.value));
}
ULPSCOPE_SAME_INLINE unsigned float_bits(float x) { return __float_as_uint(x); }
ULPSCOPE_SAME_INLINE Number from_bits(Word bits) {
  return __longlong_as_double(static_cast<long long>(bits));
}
ULPSCOPE_SAME_INLINE float float_from_bits(unsigned bits) { return __uint_as_float(bits); }
ULPSCOPE_SAME_INLINE unsigned high_of(Number x) {
  return static_cast<unsigned>(__double2hiint(x.value));
}
ULPSCOPE_SAME_INLINE Number high_plus(Number x, unsigned addend) {
  return __hiloint2double(static_cast<int>(high_of(x) + addend), __double2loint(x.value));
}
ULPSCOPE_SAME_INLINE Number high_flipped(Number x, unsigned mask) {
  return __hiloint2double(static_cast<int>(high_of(x) ^ mask), __double2loint(x.value));
}
ULPSCOPE_SAME_INLINE Word high_product(Word a, Word b) { return __umul64hi(a, b); }
ULPSCOPE_SAME_INLINE Number chosen(bool first, Number a, Number b) { return first ? a : b; }

#else

template <class Float>
ULPSCOPE_SAME_INLINE Float hidden_float(Float x) {
#ifdef __x86_64__
  __asm__("" : "+x"(x));
#else
  __asm__("" : "+w"(x));
#endif
  return x;
}
ULPSCOPE_SAME_INLINE Number hidden(double x) { return hidden_float(x); }

ULPSCOPE_SAME_INLINE Number operator+(Number a, Number b) { return hidden(a.value + b.value); }
ULPSCOPE_SAME_INLINE Number operator*(Number a, Number b) { return hidden(a.value * b.value); }

#if defined(__clang__) && defined(__x86_64__) && !defined(__FMA__)
// Under -ffast-math, clang splits __builtin_fma in two where it may not assume the instruction, and
// in version 14 no pragma stops it. So it is given the instruction, or a call that it cannot see.
extern "C" double ulpscope_same_library_fma(double, double, double) __asm__("fma");

ULPSCOPE_SAME_INLINE Number fused(Number a, Number b, Number c) {
  if (ULPSCOPE_SAME_SELDOM(!__builtin_cpu_supports("fma"))) {
    auto* function = ulpscope_same_library_fma;
    __asm__("" : "+r"(function));
    return hidden(function(a.value, b.value, c.value));
  }
  __asm__ volatile("vfmadd231sd {%2, %1, %0|%0, %1, %2}"
                   : "+x"(c.value)
                   : "x"(a.value), "x"(b.value));
  return c;
}
#else
/// a b + c, rounded once.
ULPSCOPE_SAME_INLINE Number fused(Number a, Number b, Number c) {
#ifdef __clang__
  c = hidden(c.value);  // Under -ffast-math, it would make a (b + 1) of a b + a.
#endif
  return hidden(__builtin_fma(a.value, b.value, c.value));
}
#endif

// Only AArch64 has flags that put estimates in the place of these two.
ULPSCOPE_SAME_INLINE Number reciprocal(Number x) {
#ifdef __aarch64__
  __asm__("fdiv %d0, %d1, %d2" : "=w"(x.value) : "w"(1.0), "w"(x.value));
  return x;
#else
  return hidden(1.0 / x.value);
#endif
}
ULPSCOPE_SAME_INLINE Number root(Number x) {
#ifdef __aarch64__
  __asm__("fsqrt %d0, %d0" : "+w"(x.value));
  return x;
#else
  return hidden(__builtin_sqrt(x.value));
#endif
}

ULPSCOPE_SAME_INLINE Number magnitude(Number x) { return hidden(__builtin_fabs(x.value)); }

template <class To, class From>
ULPSCOPE_SAME_INLINE To copied(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}
/// Clang would turn a test of these bits back into a comparison, which flushing affects.
template <class Integer>
ULPSCOPE_SAME_INLINE Integer hidden_bits(Integer bits) {
  if (!__builtin_constant_p(bits)) {
    __asm__("" : "+r"(bits));
  }
  return bits;
}
ULPSCOPE_SAME_INLINE Word bits_of(Number x) { return hidden_bits(copied<Word>(x.value)); }
ULPSCOPE_SAME_INLINE unsigned float_bits(float x) { return hidden_bits(copied<unsigned>(x)); }
ULPSCOPE_SAME_INLINE Number from_bits(Word bits) { return hidden(copied<double>(bits)); }
ULPSCOPE_SAME_INLINE float float_from_bits(unsigned bits) {
  return hidden_float(copied<float>(bits));
}
ULPSCOPE_SAME_INLINE unsigned high_of(Number x) { return static_cast<unsigned>(bits_of(x) >> 32); }
ULPSCOPE_SAME_INLINE Word high_product(Word a, Word b) {
  return static_cast<Word>(static_cast<__uint128_t>(a) * b >> 64);
}

// These change a number's bits where it is, in a vector register.
using Words = Word __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));
ULPSCOPE_SAME_INLINE Words as_words(Number x) { return copied<Words>(Doubles{x.value, 0}); }
ULPSCOPE_SAME_INLINE Number first_of(Words words) {
  return hidden(copied<Doubles>(hidden_float(words))[0]);
}
ULPSCOPE_SAME_INLINE Number high_plus(Number x, unsigned addend) {
  return first_of(as_words(x) + Words{Word{addend} << 32, 0});
}
ULPSCOPE_SAME_INLINE Number high_flipped(Number x, unsigned mask) {
  return first_of(as_words(x) ^ Words{Word{mask} << 32, 0});
}
/// Without a branch, which the CPU could not predict.
ULPSCOPE_SAME_INLINE Number chosen(bool first, Number a, Number b) {
  const Words mask{0 - static_cast<Word>(first), 0};
  return first_of((as_words(a) & mask) | (as_words(b) & ~mask));
}

#endif

ULPSCOPE_SAME_INLINE Number operator-(Number x) { return -x.value; }
ULPSCOPE_SAME_INLINE Number operator-(Number a, Number b) { return a + -b; }
/// Neither may be a NaN.
ULPSCOPE_SAME_INLINE bool operator<(Number a, Number b) { return a.value < b.value; }

/// c0 + t (c1 + t (c2 + ...)).
ULPSCOPE_SAME_INLINE Number horner(Number /*t*/, double last) { return last; }
template <class... Rest>
ULPSCOPE_SAME_INLINE Number horner(Number t, double first, double second, Rest... rest) {
  return fused(horner(t, second, rest...), t, first);
}

// The next three serve only the estimates of binary32 results. They are good to 2^-51, and their
// last bits differ between a CPU and a GPU. The operand must lie between 2^-1000 and 2^1000.
#ifdef __CUDA_ARCH__
ULPSCOPE_SAME_INLINE Number quick_reciprocal(Number x) {
  Number y = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y.value) : "d"(x.value));  // Good to 2^-19.
  const Number error = fused(-x, y, 1);
  return fused(fused(error, error, error), y, y);
}
ULPSCOPE_SAME_INLINE Number quick_reciprocal_root(Number x) {
  Number y = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y.value) : "d"(x.value));  // Good to 2^-19.
  const Number error = fused(-(x * y), y, 1);
  return fused(fused(error, 0.375, 0.5), error * y, y);
}
ULPSCOPE_SAME_INLINE Number quick_root(Number x) { return x * quick_reciprocal_root(x); }
#else
ULPSCOPE_SAME_INLINE Number quick_reciprocal(Number x) { return reciprocal(x); }
ULPSCOPE_SAME_INLINE Number quick_reciprocal_root(Number x) { return root(reciprocal(x)); }
ULPSCOPE_SAME_INLINE Number quick_root(Number x) { return root(x); }
#endif

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
