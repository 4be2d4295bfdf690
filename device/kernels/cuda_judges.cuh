// What the kernels have in common that judge results where they are computed, so that none has to
// reach memory. Each is in a file named cuda_judge_NAME.cuh, which defines ULPSCOPE_JUDGE_NAME.
#pragma once

#include "sweep_request.h"

namespace ulpscope::filter {

constexpr Word threads_in_block = 128;

struct Answer {
  BlockSummary* summaries;
  Wide* undecided_count;
  Undecided* undecided;

  ULPSCOPE_SHARED void leave_undecided(Wide input, Wide got) const {
    if (const Wide slot = atomicAdd(undecided_count, 1); slot < undecided_capacity) {
      undecided[slot] = {input, got};
    }
  }
};

// The inputs of the request that lie in one of its blocks.
struct BlockOfRequest {
  Wide first;
  Wide last;

  ULPSCOPE_SHARED BlockOfRequest(const SweepRequest& request, Word block) {
    const Wide start = (request.first / request.block_length + block) * request.block_length;
    first = larger(start, request.first);
    last = smaller(start + (request.block_length - 1), request.last);
  }
};

struct Atomically {
  template <class T>
  static ULPSCOPE_SHARED void add(T& sum, T part) {
    if (part != 0) {
      atomicAdd(&sum, part);
    }
  }

  template <class T>
  static ULPSCOPE_SHARED void raise(T& most, T value) {
    if (value > most) {
      atomicMax(&most, value);
    }
  }
};

// Joins the threads' summaries in shared memory, and then adds them to the answer. Every thread of
// the block makes one of these and calls `finish`.
struct BlockTotal {
  BlockSummary& total;

  ULPSCOPE_SHARED explicit BlockTotal(BlockSummary& shared) : total(shared) {
    if (threadIdx.x < sizeof total / sizeof(Word)) {
      reinterpret_cast<Word*>(&total)[threadIdx.x] = 0;
    }
    __syncthreads();
  }

  ULPSCOPE_SHARED void finish(BlockSummary own, BlockSummary& answer) const {
    // These are never zero, and a 64-bit addition in shared memory is a loop.
    for (int lanes = 16; lanes > 0; lanes /= 2) {
      own.bit_sum += __shfl_xor_sync(~0U, own.bit_sum, lanes);
      own.worst[0] = larger(own.worst[0], __shfl_xor_sync(~0U, own.worst[0], lanes));
    }
    if (threadIdx.x % 32 != 0) {
      own.bit_sum = 0;
      own.worst[0] = 0;
    }
    total.merge<Atomically>(own);
    __syncthreads();
    if (threadIdx.x == 0) {
      answer.merge<Atomically>(total);
    }
  }
};

template <class T>
ULPSCOPE_SHARED T with_bits(Wide bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
ULPSCOPE_SHARED Wide bits_in(const T& value) {
  Wide bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

}  // namespace ulpscope::filter

// The code under test, from the bits of its operands to those of its result. `Stored` is the
// operands' format, and T the type that also carries a rounding mode.
#define ULPSCOPE_SUBJECT(name, Stored, T, R, ...)                                                \
  struct name {                                                                                  \
    using Type = R;                                                                              \
    __device__ __forceinline__ u64 operator()(u64 first, u64 second = 0, u64 third = 0,          \
                                              u64 fourth = 0) const {                            \
      using Operand = T;                                                                         \
      using Result = R;                                                                          \
      [[maybe_unused]] const Operand a(ulpscope::filter::with_bits<Stored>(first)),              \
          b(ulpscope::filter::with_bits<Stored>(second)),                                        \
          c(ulpscope::filter::with_bits<Stored>(third)),                                         \
          d(ulpscope::filter::with_bits<Stored>(fourth));                                        \
      Result result;                                                                             \
      __VA_ARGS__;                                                                               \
      return ulpscope::filter::bits_in(result);                                                  \
    }                                                                                            \
  };

// A kernel that calls `judge(request, answer, the number of its block of threads)`.
#define ULPSCOPE_SWEEP_KERNEL(symbol, least_blocks, ...)                                   \
  namespace ulpscope::filter {                                                             \
  extern "C" __global__ __launch_bounds__(threads_in_block, least_blocks) void symbol(     \
      const SweepRequest* __restrict__ request, BlockSummary* summaries,                   \
      Wide* undecided_count, Undecided* undecided, Word first_block) {                     \
    __VA_ARGS__(*request, {summaries, undecided_count, undecided}, first_block + blockIdx.x); \
  }                                                                                        \
  }

// Declares a struct among our names, with the members that follow.
#define ULPSCOPE_STRUCT(name, ...) \
  namespace ulpscope::filter {     \
  struct name {                    \
    __VA_ARGS__                    \
  };                               \
  }
