// Compares two builds without the host. One writes its results for some runs of inputs to the GPU's
// memory, and the other counts where its own differ.
#pragma once

#include "cuda_judges.cuh"
#include "enclosure_filter.h"

namespace ulpscope::filter {

template <class Subject, class Formats>
ULPSCOPE_SHARED void store_or_compare(const Inputs& inputs, const ComparedRun* runs, void* memory,
                                      Difference* differences, Word number) {
  using Result = typename Subject::Type;
  const Word own = number / blocks_per_compared_run;
  const ComparedRun run = runs[own];
  Result* const stored = static_cast<Result*>(memory) + Wide{own} * block_size;
  constexpr Word share = block_size / blocks_per_compared_run;
  const Word begin = number % blocks_per_compared_run * share + threadIdx.x;
  const Word end = smaller(begin - threadIdx.x + share, static_cast<Word>(run.count));
  const Formats formats;
  InputWalk walk(inputs, formats.arity(), run.first + begin, threads_in_block);
  const auto next_result = [&] {
    const Operands operands = walk.operands(formats.operand_grid());
    walk.advance();
    return Subject()(operands.bits[0], operands.bits[1], operands.bits[2], operands.bits[3]);
  };
  if (differences == nullptr) {
#pragma unroll 2
    for (Word index = begin; index < end; index += threads_in_block) {
      stored[index] = with_bits<Result>(next_result());
    }
    return;
  }
  Difference found{};
  constexpr Word ahead = 4;  // Loads that are under way at once.
  for (Word index = begin; index < end; index += ahead * threads_in_block) {
    Result theirs[ahead];
#pragma unroll
    for (Word step = 0; step < ahead; ++step) {
      theirs[step] = stored[index + step * threads_in_block];
    }
#pragma unroll
    for (Word step = 0; step < ahead; ++step) {
      const Word place = index + step * threads_in_block;
      if (place < end && !formats.result_grid().is_same(next_result(), bits_in(theirs[step]))) {
        ++found.count;
        found.from_end = larger(found.from_end, block_size - place);
      }
    }
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    found.count += __shfl_xor_sync(~0U, found.count, lanes);
    found.from_end = larger(found.from_end, __shfl_xor_sync(~0U, found.from_end, lanes));
  }
  if (threadIdx.x % 32 == 0 && found.count != 0) {
    atomicAdd(&differences[own].count, found.count);
    atomicMax(&differences[own].from_end, found.from_end);
  }
}

}  // namespace ulpscope::filter

#define ULPSCOPE_JUDGE_agreement(symbol, Subject, ...)                                          \
  ULPSCOPE_STRUCT(symbol##_formats, __VA_ARGS__)                                                \
  extern "C" __global__ __launch_bounds__(128) void symbol(                                     \
      ulpscope::filter::Inputs inputs, const ulpscope::filter::ComparedRun* runs, void* memory, \
      ulpscope::filter::Difference* differences, u32 first_block) {                             \
    using namespace ulpscope::filter;                                                           \
    store_or_compare<Subject, symbol##_formats>(inputs, runs, memory, differences,              \
                                                first_block + blockIdx.x);                      \
  }
