// Finds the worst result in each window of a search.
#pragma once

#include "cuda_judges.cuh"
#include "search_filter.h"

namespace ulpscope::filter {

template <class Subject>
ULPSCOPE_SHARED void search_windows(const Window* windows, Wide* worst, Word block) {
  const Window window = windows[block / blocks_per_window];
  Wide key = 0;
  for (Word sample = block % blocks_per_window * blockDim.x + threadIdx.x; sample < window.samples;
       sample += blocks_per_window * blockDim.x) {
    const Word at = window.offset(sample);
    const Wide got = Subject()(window.operands[0] + (window.moving == 0 ? at : 0),
                               window.operands[1] + (window.moving == 0 ? 0 : at));
    key = larger(key, window.key(at, sizeof(typename Subject::Type) == sizeof(double)
                                         ? double_of(got)
                                         : widened(static_cast<Word>(got))));
  }
  atomicMax(&worst[block / blocks_per_window], key);
}

}  // namespace ulpscope::filter

#define ULPSCOPE_JUDGE_search(symbol, Subject, ...)                                      \
  extern "C" __global__ void symbol(const ulpscope::filter::Window* windows, u64* worst, \
                                    u32 first_block) {                                   \
    ulpscope::filter::search_windows<Subject>(windows, worst, first_block + blockIdx.x); \
  }
