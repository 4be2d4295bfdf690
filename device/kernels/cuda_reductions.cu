// The passes of each summation method. All take the same parameters, and blocks of whole warps
// unless they run on one thread.
#include "reduction_methods.h"

#define PASS(name)                                   \
  extern "C" __global__ void __launch_bounds__(1024) \
      name(const Value* a, const Value* b, i64 count, Value* out)

__device__ i64 thread() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

// Neighbouring threads take neighbouring items.
__device__ Share share_of(i64 count, int per_item = 1) {
  return {thread(), i64(gridDim.x) * blockDim.x, (count + per_item - 1) / per_item};
}

template <class T>
__device__ T add_across_warp(T value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  return value;
}

// Binary64 has no atomic addition before compute capability 6.0. A thread there takes the total
// out, adds to it and puts it back, and starts again with whatever another has put there meanwhile.
// That adds in some order, as atomicAdd does, and unlike compare-and-swap it wastes no attempt.
// REDUCTION_BY_EXCHANGE lets a newer card test it.
__device__ void add_atomically(Value* total, Value value) {
#if REDUCTION_BITS == 64 && (__CUDA_ARCH__ < 600 || defined(REDUCTION_BY_EXCHANGE))
  const auto exchange = [=](double with) {
    return __longlong_as_double(atomicExch(reinterpret_cast<u64*>(total), encoding_of(with)));
  };
  do {
    value = exchange(exchange(0) + value);
  } while (encoding_of(value) != 0);
#else
  atomicAdd(total, value);
#endif
}

// Goes on from the sum of the launch before.
PASS(sequential) { *out = add_in_order<is_dot>({a, b, count}, {0, 1, count}, *out); }

PASS(pairwise) { add_groups<is_dot>({a, b, count}, share_of(count, pairwise_group), out); }
PASS(pairwise_sums) { add_groups<false>({a, b, count}, share_of(count, pairwise_group), out); }

PASS(vectorised) {
  out[thread()] = add_in_lanes<vector_lanes>({a, b, count}, share_of(count, vector_lanes));
}

PASS(warp_tree) {
  const Value sum = add_across_warp(add_in_order<is_dot>({a, b, count}, share_of(count)));
  if (threadIdx.x % 32 == 0) {
    out[thread() / 32] = sum;
  }
}

PASS(atomic) { add_atomically(out, add_in_order<is_dot>({a, b, count}, share_of(count))); }

PASS(atomic_shared) {
  __shared__ Value sum;
  if (threadIdx.x == 0) {
    sum = 0;
  }
  __syncthreads();
  add_atomically(&sum, add_in_order<is_dot>({a, b, count}, share_of(count)));
  __syncthreads();
  if (threadIdx.x == 0) {
    out[blockIdx.x] = sum;
  }
}

PASS(compensated) { add_compensated<is_dot>({a, b, count}, share_of(count), out + 2 * thread()); }
PASS(compensated_sums) {
  add_compensated<false>({a, b, count}, share_of(count), out + 2 * thread());
}
PASS(compensated_total) {
  Value pair[2];
  add_compensated<false>({a, b, count}, {0, 1, count}, pair);
  *out = pair[0] + pair[1];
}

PASS(exact) {
  LongSum sum = {};
  sum.add({a, b, count}, share_of(count));
  for (int digit = 0; digit < LongSum::size; ++digit) {
    if (__any_sync(0xffffffff, sum.digits[digit] != 0)) {
      const i64 total = add_across_warp(sum.digits[digit]);
      if (threadIdx.x % 32 == 0) {
        atomicAdd(reinterpret_cast<u64*>(out) + digit, u64(total));
      }
    }
  }
}
PASS(exact_total) {
  LongSum sum = *reinterpret_cast<const LongSum*>(a);
  *reinterpret_cast<Encoded*>(out) = sum.rounded();
}
