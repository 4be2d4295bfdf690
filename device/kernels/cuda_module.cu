// Each kernel is launched with at least one thread a case, in whole warps.
#include "declarations.inc"
#ifdef ULPSCOPE_USE_SAME_MATH
#include "ulpscope_use_same_math.h"
#endif
// The user's source, if there is one, comes before our macros, and our names keep out of its way.
#ifdef ULPSCOPE_END_USER
namespace ulpscope_module {
using ::fabs, ::fma, ::rint, ::sqrt;  // Our overloads for the narrow formats would hide them.
#endif
#include "cuda_products.cuh"

ULPSCOPE_FUNCTION Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

#define ULPSCOPE_KERNEL(symbol, T, R, arity, ...)                        \
  extern "C" __global__ void symbol(Index stride, const T* in, R* out) { \
    using Operand = T;                                                   \
    using Result = R;                                                    \
    const Index i = thread_index();                                      \
    if (i < stride) {                                                    \
      ULPSCOPE_CASE(arity, __VA_ARGS__);                                 \
    }                                                                    \
  }
#define ULPSCOPE_PRODUCT(symbol, function)                                  \
  extern "C" __global__ void symbol(Index count, const f32* in, f32* out) { \
    function(thread_index(), count, in, out);                               \
  }
#define ULPSCOPE_USER_CASES(symbol)                                         \
  extern "C" __global__ void symbol(Index count, const u64* in, u64* out) { \
    const Index i = thread_index();                                         \
    if (i < count) {                                                        \
      ulpscope_user_case(count, in + i, out + i);                           \
    }                                                                       \
  }
#include "kernel_list.inc"
#ifdef ULPSCOPE_END_USER
}  // namespace ulpscope_module
#endif
