#include "trace_layout.h"

using namespace ulpscope::trace;

namespace {

/// A digest is the sum of these, so words that a launch leaves alone cancel in the difference of
/// the digests before and after it. Each term is even, and that of a zero is 0. Users keep
/// digests in their baselines, so this must not change.
__device__ Word term(Word word, Word index) {
  Word mixed = (word + (index + 1) * 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
  mixed = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 32) * 0x94d049bb133111eb;
  return word == 0 ? 0 : (mixed ^ mixed >> 31) << 1;
}

constexpr Word any_address = 0xadd2e55000000000;

/// What stands for a word in the second and the third member of a Digest.
__device__ ulonglong2 stand_ins(Word word, const DigestBatch& batch) {
  const auto* table = reinterpret_cast<const KnownRange*>(batch.addresses.table);
  unsigned below = 0;
  for (unsigned above = batch.addresses.entries; below < above;) {
    const unsigned middle = (below + above) / 2;
    if (table[middle].start <= word) {
      below = middle + 1;
    } else {
      above = middle;
    }
  }
  if (below > 0 && word - table[below - 1].start <= table[below - 1].bytes) {
    if (batch.marks != 0) {
      reinterpret_cast<unsigned char*>(batch.marks)[below - 1] = 1;
    }
    return {table[below - 1].identity + (word - table[below - 1].start), any_address};
  }
  for (const Range& host : batch.addresses.host) {
    if (word - host.start < host.bytes) {
      const bool may_be_two_integers = static_cast<unsigned>(word) >> 20 == 0;
      return {may_be_two_integers ? word : any_address, any_address};
    }
  }
  return {word, word};
}

struct Sums {
  Word words[digest_words] = {};  // The exact sum, and what the others add to that.

  __device__ void add(Word word, Word index, const DigestBatch& batch) {
    if (batch.passed_over != 0) {
      const auto pattern = static_cast<unsigned>(batch.passed_over);
      word &= ~(Word{__vcmpeq4(word >> 32, pattern)} << 32 | __vcmpeq4(word, pattern));
    }
    const Word exact = term(word, index);
    words[0] += exact;
    if (word >> 48 == 0 && word >> 32 != 0) {
      if (const ulonglong2 others = stand_ins(word, batch); others.y != word) {
        words[1] += term(others.x, index) - exact;
        words[2] += term(others.y, index) - exact;
      }
    }
  }
};

__device__ Word word_from_bytes(const Range& range, Word index) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(range.start);
  Word word = 0;
  for (Word place = 8 * index; place < 8 * index + 8 && place < range.bytes; ++place) {
    word |= Word{bytes[place]} << 8 * (place % 8);
  }
  return word;
}

__device__ Word sum_in_warp(Word value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);
  }
  return value;
}

__device__ Word element_at(Word address, unsigned width) {
  if (width == 2) {
    return *reinterpret_cast<const unsigned short*>(address);
  }
  return width == 4 ? *reinterpret_cast<const unsigned*>(address)
                    : *reinterpret_cast<const Word*>(address);
}

}  // namespace

extern "C" __global__ void __launch_bounds__(watch_threads)
    ulpscope_digest(const DigestBatch batch) {
  const Range range = batch.ranges[blockIdx.y];
  const Word blocks = min(Word{gridDim.x}, range.bytes / (64 * watch_threads) + 1);
  if (blockIdx.x >= blocks) {
    return;
  }
  const Word first = blockIdx.x * watch_threads + threadIdx.x;
  const Word stride = blocks * watch_threads;
  const Word pairs = range.start % 16 == 0 ? range.bytes / 16 : 0;
  Sums own;
  for (Word pair = first; pair < pairs; pair += 4 * stride) {
    ulonglong2 loaded[4] = {};
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      if (pair + turn * stride < pairs) {
        loaded[turn] = reinterpret_cast<const ulonglong2*>(range.start)[pair + turn * stride];
      }
    }
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      if ((loaded[turn].x | loaded[turn].y) != 0) {
        own.add(loaded[turn].x, 2 * (pair + turn * stride), batch);
        own.add(loaded[turn].y, 2 * (pair + turn * stride) + 1, batch);
      }
    }
  }
  for (Word index = 2 * pairs + first; 8 * index < range.bytes; index += stride) {
    own.add(word_from_bytes(range, index), index, batch);
  }
  if (batch.results == 0) {
    return;
  }

  __shared__ Word of_warps[digest_words][watch_threads / 32];
  for (unsigned word = 0; word < digest_words; ++word) {
    own.words[word] = sum_in_warp(own.words[word]);
    if (threadIdx.x % 32 == 0) {
      of_warps[word][threadIdx.x / 32] = own.words[word];
    }
  }
  __syncthreads();
  if (threadIdx.x != 0) {
    return;
  }
  for (unsigned word = 0; word < digest_words; ++word) {
    for (unsigned warp = 1; warp < watch_threads / 32; ++warp) {
      own.words[word] += of_warps[word][warp];
    }
  }
  if (blocks > 1) {
    Word* sums = reinterpret_cast<Word*>(batch.sums) + (digest_words + 1) * blockIdx.y;
    for (unsigned word = 0; word < digest_words; ++word) {
      atomicAdd(&sums[word], own.words[word]);
    }
    __threadfence();
    if (atomicAdd(&sums[digest_words], 1) != blocks - 1) {
      return;
    }
    __threadfence();
    for (unsigned word = 0; word < digest_words; ++word) {
      own.words[word] = atomicExch(&sums[word], 0);
    }
    atomicExch(&sums[digest_words], 0);
  }
  volatile Word* results = reinterpret_cast<Word*>(batch.results) + digest_words * blockIdx.y;
  for (unsigned word = 0; word < digest_words; ++word) {
    results[word] = own.words[0] + (word == 0 ? 0 : own.words[word]) + 1;
  }
}

/// A block takes all of a multiprocessor's shared memory, which keeps its bytes for the next
/// kernel.
extern "C" __global__ void __launch_bounds__(watch_threads)
    ulpscope_fill_shared(const SharedFilling filling) {
  extern __shared__ Word shared[];
  for (Word index = threadIdx.x; index < filling.bytes / sizeof(Word); index += watch_threads) {
    static_cast<volatile Word*>(shared)[index] = filling.word;
  }
}

/// An allocation may hold other arrays of other types, so only what a launch changes can count. A
/// thread's elements have a new NaN if they have more than before, or as many in other places.
extern "C" __global__ void __launch_bounds__(watch_threads)
    ulpscope_count(const CountingBatch batch) {
  const Range range = batch.ranges[blockIdx.y];
  const unsigned width = batch.widths[blockIdx.y];
  const Word magnitudes = ~0ULL >> (65 - 8 * width);
  const Word infinity = magnitudes & ~(magnitudes >> batch.exponent_bits[blockIdx.y]);
  const Word first = blockIdx.x * watch_threads + threadIdx.x;
  const Word stride = gridDim.x * watch_threads;
  const Word elements = range.bytes / width;
  if (first >= elements) {
    return;
  }
  uint4 now{};  // The count and a digest of the NaNs, and the same of the infinities.
#pragma unroll 8
  for (Word index = first; index < elements; index += stride) {
    const Word bits = element_at(range.start + index * width, width);
    if ((bits & magnitudes) > infinity) {
      ++now.x;
      now.y += term(bits, index) >> 32;
    } else if ((bits & magnitudes) == infinity) {
      ++now.z;
      now.w += term(bits, index) >> 32;
    }
  }
  uint4& before = reinterpret_cast<uint4*>(batch.counts)[blockIdx.y * stride + first];
  if (batch.results == 0) {
    before = now;
    return;
  }
  Word* results = reinterpret_cast<Word*>(batch.results) + 2 * blockIdx.y;
  if (now.x > before.x || (now.x == before.x && now.y != before.y)) {
    results[0] = 1;
  }
  if (now.z > before.z || (now.z == before.z && now.w != before.w)) {
    results[1] = 1;
  }
}
