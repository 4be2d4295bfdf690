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

// From `largest_absolute` on, a summary is three maxima and then counts, a word each. A loop over
// them compiles far faster than a line for each.
constexpr Word summary_maxima = 3;
constexpr Word summary_words = summary_maxima + 2 + bin_count + no_finding + 1;

ULPSCOPE_SHARED Word* word_of(BlockSummary& summary, Word index) {
  constexpr Word before = sizeof summary / sizeof(Word) - summary_words;
  return reinterpret_cast<Word*>(&summary) + before + index;
}

ULPSCOPE_SHARED void merge_word(BlockSummary& total, BlockSummary& part, Word index) {
  if (const Word value = *word_of(part, index); value != 0 && index < summary_maxima) {
    atomicMax(word_of(total, index), value);
  } else if (value != 0) {
    atomicAdd(word_of(total, index), value);
  }
}

ULPSCOPE_SHARED void merge_wide_fields(BlockSummary& total, Wide bit_sum, Wide normal, Wide tiny) {
  atomicAdd(&total.bit_sum, bit_sum);
  atomicMax(&total.worst[0], normal);
  atomicMax(&total.worst[1], tiny);
}

// Every thread of the block calls this. It joins their summaries in shared memory, and adds those
// to `answer`.
ULPSCOPE_SHARED void add_to_answer(BlockSummary& own, BlockSummary& answer) {
  __shared__ BlockSummary total;
  if (threadIdx.x < sizeof total / sizeof(Word)) {
    reinterpret_cast<Word*>(&total)[threadIdx.x] = 0;
  }
  __syncthreads();
  // A 64-bit atomic operation in shared memory is a loop, so each warp does only one of each.
  Wide bit_sum = own.bit_sum;
  Wide normal = own.worst[0];
  Wide tiny = own.worst[1];
#pragma unroll 1
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    bit_sum += __shfl_xor_sync(~0U, bit_sum, lanes);
    normal = larger(normal, __shfl_xor_sync(~0U, normal, lanes));
    tiny = larger(tiny, __shfl_xor_sync(~0U, tiny, lanes));
  }
  if (threadIdx.x % 32 == 0) {
    merge_wide_fields(total, bit_sum, normal, tiny);
  }
#pragma unroll 1
  for (Word index = 0; index < summary_words; ++index) {
    merge_word(total, own, index);
  }
  __syncthreads();
  if (threadIdx.x < summary_words) {
    merge_word(answer, total, threadIdx.x);
  } else if (threadIdx.x == summary_words) {
    merge_wide_fields(answer, total.bit_sum, total.worst[0], total.worst[1]);
  }
}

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

// ptxas 13.0 takes the sign of tanh.approx.f16 to be clear, and drops a mask that follows it. It
// cannot know that every grid here is one block high.
template <class T>
ULPSCOPE_SHARED Wide opaque_bits(const T& result) {
  return sizeof result == 2 ? (bits_in(result) - blockIdx.y) & 0xffff : bits_in(result);
}

}  // namespace ulpscope::filter

// The code under test, from the bits of its operands to those of its result. `Stored` is the
// operands' format, and T the type that also carries a rounding mode.
#define ULPSCOPE_SUBJECT(name, Stored, T, R, ...)                                       \
  struct name {                                                                         \
    using Type = R;                                                                     \
    __device__ __forceinline__ u64 operator()(u64 first, u64 second = 0, u64 third = 0, \
                                              u64 fourth = 0) const {                   \
      using Operand = T;                                                                \
      using Result = R;                                                                 \
      [[maybe_unused]] const Operand a(ulpscope::filter::with_bits<Stored>(first)),     \
          b(ulpscope::filter::with_bits<Stored>(second)),                               \
          c(ulpscope::filter::with_bits<Stored>(third)),                                \
          d(ulpscope::filter::with_bits<Stored>(fourth));                               \
      Result result;                                                                    \
      __VA_ARGS__;                                                                      \
      return ulpscope::filter::opaque_bits(result);                                     \
    }                                                                                   \
  };

// A kernel that calls `judge(request, answer, the number of its block of threads)`.
#define ULPSCOPE_SWEEP_KERNEL(symbol, least_blocks, ...)                                        \
  namespace ulpscope::filter {                                                                  \
  extern "C" __global__ __launch_bounds__(threads_in_block, least_blocks) void symbol(          \
      const SweepRequest* __restrict__ request, BlockSummary* summaries, Wide* undecided_count, \
      Undecided* undecided, Word first_block) {                                                 \
    __VA_ARGS__(*request, {summaries, undecided_count, undecided}, first_block + blockIdx.x);   \
  }                                                                                             \
  }

// Declares a struct among our names, with the members that follow.
#define ULPSCOPE_STRUCT(name, ...) \
  namespace ulpscope::filter {     \
  struct name {                    \
    __VA_ARGS__                    \
  };                               \
  }
