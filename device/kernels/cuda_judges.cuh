// Kernels that judge results where they are computed, so that none has to reach memory.
#pragma once

#include "search_filter.h"
#include "sweep_filter.h"

namespace ulpscope::filter {

struct UndecidedList {
  Word count;
  Word unused;
  Word cases[undecided_capacity][2];
};

// Kept out of line, with its summary in local memory, so that the common loops stay in registers.
__device__ __noinline__ void judge_rare_case(const SweepRequest& request, Word input, Word got,
                                             double y, double slack, BlockSummary& summary,
                                             UndecidedList& undecided) {
  Verdict verdict;
  if (judge_case(request, input, got, y, slack, verdict)) {
    summary.add(input % block_size, verdict);
  } else if (const Word slot = atomicAdd(&undecided.count, 1); slot < undecided_capacity) {
    undecided.cases[slot][0] = input;
    undecided.cases[slot][1] = got;
  }
}

ULPSCOPE_SHARED void add(Word& sum, Word part) {
  if (part != 0) {
    atomicAdd(&sum, part);
  }
}

template <class T>
ULPSCOPE_SHARED void raise(T& most, T value) {
  if (value > most) {
    atomicMax(&most, value);
  }
}

// Every thread of the warp calls this.
ULPSCOPE_SHARED void merge_into(BlockSummary& total, const BlockSummary& own) {
  Wide bit_sum = own.bit_sum;
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    bit_sum += __shfl_xor_sync(~0U, bit_sum, lanes);
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(&total.bit_sum, bit_sum);
  }
  raise(total.worst[0], own.worst[0]);
  raise(total.worst[1], own.worst[1]);
  raise(total.largest_absolute, own.largest_absolute);
  raise(total.largest_relative, own.largest_relative);
  raise(total.largest_distance, own.largest_distance);
  add(total.tiny_cases, own.tiny_cases);
  add(total.tiny_misrounded, own.tiny_misrounded);
  for (int bin = 0; bin < bin_count; ++bin) {
    add(total.histogram[bin], own.histogram[bin]);
  }
  for (int finding = 0; finding < no_finding; ++finding) {
    add(total.findings[finding], own.findings[finding]);
  }
}

// One thread's segment.
template <class Subject, bool monotonic>
struct SegmentScan {
  const SweepRequest& request;
  const Segment& segment;
  BlockSummary& summary;
  UndecidedList& undecided;
  int begin;
  int end;

  template <class Visit>
  ULPSCOPE_SHARED void for_each_result(const Visit& visit) const {
    const Word first = segment.start + begin;
    const Word mask = direction_mask(request.facts.direction[first >> 31]);
    Word previous =
        monotonic ? Subject()(first == request.range_start ? first : first - 1) ^ mask : 0;
    Word falls = 0;
#pragma unroll 4
    for (int place = begin; place < end; ++place) {
      const Word got = Subject()(segment.start + place);
      visit(place, got);
      if (monotonic) {
        falls += count_if_less(got ^ mask, previous);
        previous = got ^ mask;
      }
    }
    summary.findings[not_monotonic] += falls;
  }

  ULPSCOPE_SHARED void rare(int place, Word got, double y) const {
    judge_rare_case(request, segment.start + place, got, y, segment.slack, summary, undecided);
  }

  ULPSCOPE_SHARED void uniform() const {
    const Word result = uniform_result(segment);
    const bool any_nan = is_nan(result);
    Word right = end - begin;
    for_each_result([&](int place, Word got) {
      if (any_nan ? !is_nan(got) : got != result) {
        --right;
        summary.bit_sum += is_nan(got) ? 0 : got;
        rare(place, got, segment.value);
      }
    });
    summary.bit_sum += any_nan ? 0 : Wide{result} * right;
    add_uniform(request, summary, segment, segment.start + begin, right);
  }

  template <bool is_even = false, class Estimate>
  ULPSCOPE_SHARED void estimated(Estimate estimate_at) const {
    const Word least_high = least_plain_high(segment);
    PlainTotals totals{};
    Wide bit_sum = 0;
    Wide by_distance = 0;  // Five counts of twelve bits.
    for_each_result([&](int place, Word got) {
      const double y = estimate_at(place);
      const PlainCase plain(got, __double2hiint(y), __double2loint(y), least_high);
      bit_sum += got;
      if ((is_even ? plain.is_clear : plain.is_plain) != 0) {
        by_distance += Wide{1} << 12 * plain.distance();
        totals.ulp_key = larger(totals.ulp_key, plain.ulp_key(place));
        if (!is_even) {
          totals.absolute_key = larger(totals.absolute_key, plain.absolute_key());
          totals.relative_key = larger(totals.relative_key, plain.relative_key());
        }
      } else {
        bit_sum -= is_nan(got) ? got : 0;
        rare(place, got, y);
      }
    });
    for (int distance = 4, count = 0; distance >= 0; --distance) {
      count += by_distance >> 12 * distance & 0xfff;
      totals.at_least[distance] = count;
    }
    if (is_even) {
      totals.derive_other_keys(EvenSegment(segment));
    }
    totals.add_to(summary, segment.start % block_size);
    summary.bit_sum += bit_sum;
  }
};

// A block of threads takes a block of inputs, a segment each.
template <class Subject, class Twin, Circular circular, bool monotonic>
ULPSCOPE_SHARED void sweep_block(const SweepRequest& request, void* answer, Word block) {
  auto& undecided = *static_cast<UndecidedList*>(answer);
  __shared__ BlockSummary total;
  if (threadIdx.x == 0) {
    total = {};
  }
  __syncthreads();

  const Word block_start = (request.first / block_size + block) * block_size;
  const Word start = block_start + threadIdx.x * segment_size;
  const Word first = larger(start, request.first);
  const Word last = smaller(start + (segment_size - 1), request.last);
  BlockSummary summary{};
  if (first <= last) {
    const Segment segment = plan_segment(request.facts, start, Twin());
    const SegmentScan<Subject, monotonic> scan{request,
                                               segment,
                                               summary,
                                               undecided,
                                               static_cast<int>(first - start),
                                               static_cast<int>(last - start) + 1};
    if (segment.method == Method::uniform) {
      scan.uniform();
    } else if (segment.method == Method::polynomial) {
      double offset = scan.begin - middle_place - 1;
      const auto next = [&](int) { return segment.polynomial_at(offset += 1); };
      // The threads of a warp would otherwise take the two loops one after the other.
      if (__all_sync(__activemask(), EvenSegment(segment).is_even)) {
        scan.template estimated<true>(next);
      } else {
        scan.estimated(next);
      }
    } else if (circular != Circular::no && segment.method == Method::circular) {
      const double* row = turns_for(request.facts, start);
      const double turns[3] = {row[0], row[1], row[2]};
      scan.estimated([&](int place) {
        return circular_at(circular, turns, request.facts.hankel, start + place);
      });
    } else {
      scan.estimated([&](int place) { return Twin()(widened(start + place)); });
    }
    const Word place = sample_place(request.seed, larger(block_start, request.first),
                                    smaller(block_start + (block_size - 1), request.last));
    if (place / segment_size == threadIdx.x) {
      note_sample(total, place, segment,
                  estimate(request.facts, segment, place % segment_size, Twin()));
    }
  }
  merge_into(total, summary);
  __syncthreads();
  if (threadIdx.x == 0) {
    reinterpret_cast<BlockSummary*>(&undecided + 1)[block] = total;
  }
}

template <class Subject>
ULPSCOPE_SHARED void search_windows(const Window* windows, Wide* worst, Word block) {
  const Window window = windows[block / blocks_per_window];
  Wide key = 0;
  for (Word sample = block % blocks_per_window * blockDim.x + threadIdx.x; sample < window.samples;
       sample += blocks_per_window * blockDim.x) {
    const Word at = window.offset(sample);
    key =
        larger(key, window.key(at, Subject()(window.operands[0] + (window.moving == 0 ? at : 0),
                                             window.operands[1] + (window.moving == 0 ? 0 : at))));
  }
  atomicMax(&worst[block / blocks_per_window], key);
}

ULPSCOPE_SHARED void from_bits(Wide bits, float& value) {
  value = float_of(static_cast<Word>(bits));
}
ULPSCOPE_SHARED void from_bits(Wide bits, double& value) { value = double_of(bits); }
ULPSCOPE_SHARED double as_double(float value) { return widened(bits_of(value)); }
ULPSCOPE_SHARED double as_double(double value) { return value; }

}  // namespace ulpscope::filter

#define ULPSCOPE_SWEEP(symbol, twin, circular, monotonic, ...)                                   \
  struct symbol##_subject {                                                                      \
    __device__ __forceinline__ u32 operator()(u32 input) const {                                 \
      using Operand = f32;                                                                       \
      const Operand a = __uint_as_float(input);                                                  \
      f32 result;                                                                                \
      __VA_ARGS__;                                                                               \
      return __float_as_uint(result);                                                            \
    }                                                                                            \
  };                                                                                             \
  struct symbol##_twin {                                                                         \
    __device__ __noinline__ f64 operator()(f64 x) const { return twin; }                         \
  };                                                                                             \
  extern "C" __global__ __launch_bounds__(128, 6) void symbol(const void* request, void* answer, \
                                                              u32 first_block) {                 \
    using namespace ulpscope::filter;                                                            \
    sweep_block<symbol##_subject, symbol##_twin, static_cast<Circular>(circular), monotonic>(    \
        *static_cast<const SweepRequest*>(request), answer, first_block + blockIdx.x);           \
  }

#define ULPSCOPE_SEARCH(symbol, T, ...)                                                           \
  struct symbol##_subject {                                                                       \
    __device__ __forceinline__ f64 operator()(u64 first, u64 second) const {                      \
      using Operand = T;                                                                          \
      Operand a, b, result;                                                                       \
      ulpscope::filter::from_bits(first, a);                                                      \
      ulpscope::filter::from_bits(second, b);                                                     \
      __VA_ARGS__;                                                                                \
      return ulpscope::filter::as_double(result);                                                 \
    }                                                                                             \
  };                                                                                              \
  extern "C" __global__ void symbol(const ulpscope::filter::Window* windows, u64* worst,          \
                                    u32 first_block) {                                            \
    ulpscope::filter::search_windows<symbol##_subject>(windows, worst, first_block + blockIdx.x); \
  }
