// The filter for a binary32 function of one operand, rounded to nearest. A block of threads takes a
// block of inputs, a segment each.
#pragma once

#include "cuda_judges.cuh"
#include "sweep_filter.h"

namespace ulpscope::filter {

// Kept out of line, with its summary in local memory, so that the common loops stay in registers.
__device__ __noinline__ void judge_rare_case(const SweepRequest& request, Word input, Word got,
                                             double y, double slack, BlockSummary& summary,
                                             Answer answer) {
  if (Verdict verdict; judge_case(request, input, got, y, slack, verdict)) {
    summary.add(input % block_size, verdict);
  } else {
    answer.leave_undecided(input, got);
  }
}

// One thread's segment. The two quick loops have no branch, and take a whole segment. Each returns
// false, with nothing added, if it meets anything unusual.
template <class Subject, bool monotonic>
struct SegmentScan {
  const SweepRequest& request;
  const Segment& segment;
  BlockSummary& summary;
  Answer answer;
  int begin;
  int end;
  Word before;  // The result for the input before the first.

  static ULPSCOPE_SHARED Word result(Word input) { return static_cast<Word>(Subject()(input)); }

  ULPSCOPE_SHARED Word mask() const {
    return direction_mask(request.facts.direction[segment.start >> 31]);
  }

  ULPSCOPE_SHARED bool quick_uniform() const {
    const Word correct = uniform_result(segment);
    // All NaNs are taken to be the one that the first input gives.
    const Word wanted = is_nan(correct) && is_nan(before) ? before : correct;
    Word unlike = 0;
#pragma unroll 2
    for (Word place = 0; place < segment_size; ++place) {
      unlike |= result(segment.start + place) ^ wanted;
    }
    if (unlike != 0) {
      return false;
    }
    summary.findings[not_monotonic] +=
        monotonic ? count_if_less(wanted ^ mask(), before ^ mask()) : 0;
    summary.bit_sum += is_nan(wanted) ? 0 : Wide{wanted} * segment_size;
    judge_rare_case(request, segment.start, correct, segment.value, 0, summary, answer);
    repeat_last_case(summary, correct, segment_size - 1);
    return true;
  }

  ULPSCOPE_SHARED bool quick_even() const {
    EvenRun run(segment, monotonic ? request.facts.direction[segment.start >> 31] : 0);
    double offset = -middle_place;
    Word previous = before;
#pragma unroll 4
    for (Word input = segment.start; input != segment.start + segment_size; ++input) {
      const Word got = result(input);
      run.add(input, got, previous, segment.polynomial_at(offset));
      previous = got;
      offset += 1;
    }
    return run.add_to(summary, segment, before, previous);
  }

  template <class Estimate>
  ULPSCOPE_SHARED void carefully(Estimate estimate_at) const {
    const Word least_high = least_plain_high(segment);
    PlainTotals totals{};
    Wide bit_sum = 0;
    Wide by_distance = 0;  // Five counts of twelve bits.
    Word previous = before ^ mask();
    Word falls = 0;
#pragma unroll 1
    for (int place = begin; place < end; ++place) {
      const Word got = result(segment.start + place);
      const double y = estimate_at(place);
      const PlainCase plain(got, __double2hiint(y), __double2loint(y), least_high);
      bit_sum += got;
      if (plain.is_plain != 0) {
        by_distance += Wide{1} << 12 * plain.distance();
        totals.ulp_key = larger(totals.ulp_key, plain.ulp_key(place));
        totals.absolute_key = larger(totals.absolute_key, plain.absolute_key());
        totals.relative_key = larger(totals.relative_key, plain.relative_key());
      } else {
        bit_sum -= is_nan(got) ? got : 0;
        judge_rare_case(request, segment.start + place, got, y, segment.slack, summary, answer);
      }
      if (monotonic) {
        falls += count_if_less(got ^ mask(), previous);
        previous = got ^ mask();
      }
    }
    for (int distance = 4, count = 0; distance >= 0; --distance) {
      count += by_distance >> 12 * distance & 0xfff;
      totals.at_least[distance] = count;
    }
    totals.add_to(summary, segment.start % block_size);
    summary.bit_sum += bit_sum;
    summary.findings[not_monotonic] += falls;
  }
};

template <class Subject, class Twin, Circular circular, bool monotonic>
ULPSCOPE_SHARED void judge_by_segments(const SweepRequest& request, Answer answer, Word block) {
  const auto request_first = static_cast<Word>(request.first);
  const auto request_last = static_cast<Word>(request.last);
  const Word block_start = (request_first / block_size + block) * block_size;
  const Word start = block_start + threadIdx.x * segment_size;
  const Word first = larger(start, request_first);
  const Word last = smaller(start + (segment_size - 1), request_last);
  BlockSummary& of_block = answer.summaries[block];
  BlockSummary summary{};
  if (first <= last) {
    const Segment segment = plan_segment(request.facts, start, Twin());
    const SegmentScan<Subject, monotonic> scan{
        request,
        segment,
        summary,
        answer,
        static_cast<int>(first - start),
        static_cast<int>(last - start) + 1,
        static_cast<Word>(Subject()(first == request.range_start ? first : first - 1))};
    bool is_done = false;
    if (last - first == segment_size - 1) {
      is_done = segment.method == Method::uniform
                    ? scan.quick_uniform()
                    : EvenSegment(segment).is_even && scan.quick_even();
    }
    if (circular != Circular::no && segment.method == Method::circular) {
      const double* row = turns_for(request.facts, start);
      const double turns[3] = {row[0], row[1], row[2]};
      scan.carefully([&](int place) {
        return circular_at(circular, turns, request.facts.hankel, start + place);
      });
    } else if (!is_done) {
      scan.carefully(
          [&](int place) { return estimate(request.facts, Circular::no, segment, place, Twin()); });
    }
    const Word place = sample_place(request.seed, larger(block_start, request_first),
                                    smaller(block_start + (block_size - 1), request_last));
    if (place / segment_size == threadIdx.x) {
      note_sample(of_block, place, segment,
                  estimate(request.facts, circular, segment, place % segment_size, Twin()));
    }
  }
  add_to_answer(summary, of_block);
}

}  // namespace ulpscope::filter

#define ULPSCOPE_JUDGE_segments(symbol, Subject, twin, circular, monotonic)                      \
  ULPSCOPE_STRUCT(                                                                               \
      symbol##_twin, __device__ __noinline__ double operator()(double x) const { return twin; }) \
  ULPSCOPE_SWEEP_KERNEL(                                                                         \
      symbol, 6,                                                                                 \
      judge_by_segments<Subject, symbol##_twin, static_cast<Circular>(circular), monotonic>)
