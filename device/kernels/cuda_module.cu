// Each kernel is launched with at least one thread a case, in whole warps.
#include "cuda_products.cuh"

ULPSCOPE_FUNCTION Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

#define operand(position) in[(position) * count + i]
#define ULPSCOPE_KERNEL(symbol, T, R, ...)                              \
  extern "C" __global__ void symbol(Index count, const T* in, R* out) { \
    const Index i = thread_index();                                     \
    if (i < count) {                                                    \
      out[i] = __VA_ARGS__;                                             \
    }                                                                   \
  }
#define ULPSCOPE_PRODUCT(symbol, function)                                  \
  extern "C" __global__ void symbol(Index count, const f32* in, f32* out) { \
    function(thread_index(), count, in, out);                               \
  }
#include "kernel_list.inc"
