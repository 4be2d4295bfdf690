// A program of its own, compiled and linked with the flags under test, because flush-to-zero
// follows the link line and would otherwise reach the judge.
#include "host_main.h"
#include "host_types.h"
// clang-format off: the platform's types come first.
#include "operations.h"
// clang-format on

#if __has_include("declarations.inc")
#include "declarations.inc"
#endif

#ifdef ULPSCOPE_SCALAR_CALLS
// Stands in for some of the C library's vector routines, to show whether they changed a result.
#ifdef __aarch64__
#define ULPSCOPE_VECTOR_CALL __attribute__((used, aarch64_vector_pcs))
#else
#define ULPSCOPE_VECTOR_CALL __attribute__((used))
#endif
#define ULPSCOPE_BY_LANES(symbol, T, lanes, function, types, parameters, operands) \
  typedef T Vector##symbol __attribute__((vector_size(lanes * sizeof(T))));        \
  extern "C" ULPSCOPE_VECTOR_CALL Vector##symbol symbol parameters {               \
    T(*volatile scalar) types = function;                                          \
    for (int lane = 0; lane < lanes; ++lane) {                                     \
      a[lane] = scalar operands;                                                   \
    }                                                                              \
    return a;                                                                      \
  }
#define ULPSCOPE_BY_LANES_1(symbol, T, lanes, function) \
  ULPSCOPE_BY_LANES(symbol, T, lanes, function, (T), (Vector##symbol a), (a[lane]))
#define ULPSCOPE_BY_LANES_2(symbol, T, lanes, function)                                       \
  ULPSCOPE_BY_LANES(symbol, T, lanes, function, (T, T), (Vector##symbol a, Vector##symbol b), \
                    (a[lane], b[lane]))
ULPSCOPE_SCALAR_CALLS
#endif

using KernelFunction = void (*)(Index count, Index stride, const void* operands, void* results);

__attribute__((unused)) static void dot_kernel(Index count, Index stride, const f32* in, f32* out) {
  for (Index i = 0; i < count; ++i) {
    out[i] = dot_product(in + i, stride);
  }
}

__attribute__((unused)) static void matmul_kernel(Index count, Index stride, const f32* in,
                                                  f32* out) {
  for (Index i = 0; i < count; i += tile_columns) {
    product_row(in + i, stride, out + i);
  }
}

#define ULPSCOPE_KERNEL(symbol, T, R, arity, ...)                                \
  static void symbol(Index count, Index stride, const void* __restrict operands, \
                     void* __restrict results) {                                 \
    using Operand = T;                                                           \
    using Result = R;                                                            \
    const auto* in = static_cast<const Operand*>(operands);                      \
    auto* out = static_cast<Result*>(results);                                   \
    for (Index i = 0; i < count; ++i) {                                          \
      ULPSCOPE_CASE(arity, __VA_ARGS__);                                         \
    }                                                                            \
  }
#define ULPSCOPE_PRODUCT(symbol, function)                                                  \
  static void symbol(Index count, Index stride, const void* operands, void* results) {      \
    function(count, stride, static_cast<const f32*>(operands), static_cast<f32*>(results)); \
  }
#define ULPSCOPE_USER_CASES(symbol)                                                    \
  static void symbol(Index count, Index stride, const void* operands, void* results) { \
    for (Index i = 0; i < count; ++i) {                                                \
      ulpscope_user_case(stride, static_cast<const unsigned long long*>(operands) + i, \
                         static_cast<unsigned long long*>(results) + i);               \
    }                                                                                  \
  }
#include "kernel_list.inc"
#undef ULPSCOPE_USER_CASES
#undef ULPSCOPE_KERNEL
#undef ULPSCOPE_PRODUCT

static KernelFunction find_kernel(const char* wanted) {
#define ULPSCOPE_KERNEL(symbol, ...) {#symbol, symbol},
#define ULPSCOPE_PRODUCT(symbol, ...) {#symbol, symbol},
#define ULPSCOPE_USER_CASES(symbol) {#symbol, symbol},
  static const struct {
    const char* symbol;
    KernelFunction function;
  } kernels[] = {
#include "kernel_list.inc"
  };
  for (const auto& kernel : kernels) {
    if (strcmp(kernel.symbol, wanted) == 0) {
      return kernel.function;
    }
  }
  abort();
}

// Reads and clears the exception flags.
static u8 take_flags() {
#ifdef __x86_64__
  // feclearexcept stores and reloads the whole x87 state, which takes several times as long.
  uint16_t x87 = 0;
  __asm__ volatile("fnstsw %0" : "=a"(x87));
  if ((x87 & FE_ALL_EXCEPT) != 0) {
    __asm__ volatile("fnclex");
  }
  const u32 sse = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(sse & ~0x3fU);
  const int raised = static_cast<int>(x87 | sse);
#else
  const int raised = fetestexcept(FE_ALL_EXCEPT);
  feclearexcept(FE_ALL_EXCEPT);
#endif
  return static_cast<u8>((raised & FE_INEXACT ? 1 : 0) | (raised & FE_UNDERFLOW ? 2 : 0) |
                         (raised & FE_OVERFLOW ? 4 : 0) | (raised & FE_DIVBYZERO ? 8 : 0) |
                         (raised & FE_INVALID ? 16 : 0));
}

// A vectorised loop leaves its last few cases to scalar code, which may call another routine of the
// library. Running on into spare memory gives every case the same code, wherever it stands.
static Index in_whole_vectors(Index count) {
  return (count + whole_vector_cases - 1) / whole_vector_cases * whole_vector_cases;
}

// The operands are made a piece at a time, which stays in the first-level cache.
static void run_consecutive(KernelFunction kernel, const HostCases& cases, u32 first_input) {
  enum : Index { piece = 2048 };
  u32 inputs[piece];
  for (Index done = 0; done < cases.count; done += piece) {
    const u32 first = first_input + static_cast<u32>(done);
    for (u32 i = 0; i < piece; ++i) {
      inputs[i] = first + i;
    }
    const Index count = cases.count - done < piece ? cases.count - done : piece;
    kernel(in_whole_vectors(count), count, inputs, cases.results + done * cases.result_bytes);
  }
}

static long run_launch(const HostLaunch& launch) {
  const WorkerRequest& request = launch.request;
  const HostCases cases(launch);
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  // Being volatile, the call keeps its arithmetic between the accesses to the environment.
  const volatile KernelFunction kernel = find_kernel(launch.entry());
  fesetround(modes[request.rounding]);
  if (launch.argument(1).kind == ArgumentKind::counting) {
    run_consecutive(kernel, cases, static_cast<u32>(launch.argument(1).number));
    return 0;
  }
#ifdef ULPSCOPE_GUARD
  if (request.patience_microseconds != 0) {
    run_guarded(kernel, request, cases);
    return cases.count;
  }
#endif
  if (request.with_flags != 0) {
    take_flags();
    for (Index i = 0; i < cases.count; ++i) {
      cases.run_one(kernel, i);
      cases.notes[i] = take_flags();
    }
  }
// The results that count come from the whole loop, vectorised if the compiler chose to.
#ifdef ULPSCOPE_GUARD
  const Index looped = cases.count;  // A user's function gets no stray case.
#else
  const Index looped = in_whole_vectors(cases.count);
#endif
  kernel(looped, cases.count, cases.operands, cases.results);
  return request.with_flags != 0 ? cases.count : 0;
}

int main(int argc, char** argv) { return host_main(argc, argv, run_launch); }
