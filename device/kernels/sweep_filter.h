// Judges a binary32 result against an estimate of the exact value, or leaves it to MPFR.
#pragma once

#include "sweep_request.h"
#include "sweep_verdict.h"

namespace ulpscope::filter {

constexpr Word sign_bit = 0x80000000;
constexpr Word infinity_bits = 0x7f800000;

// The estimate's error in ULPs: 2^-21 from the relative part, and as much again for the slack.
constexpr double margin = 0x1p-20;

ULPSCOPE_SHARED bool is_nan(Word bits) { return (bits & ~sign_bit) > infinity_bits; }

ULPSCOPE_SHARED Word sample_place(Wide seed, Word first, Word last) {
  const Wide mixed = (seed + first + 1) * 0x9e3779b97f4a7c15;
  return first % block_size +
         static_cast<Word>((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 40) % (last - first + 1);
}

// XORed into two successive results, it makes a wrong step look like a fall.
ULPSCOPE_SHARED Word direction_mask(int direction) { return direction < 0 ? sign_bit : 0; }

// The common case, in a few 32-bit operations that vectorise. The leading bits of the estimate are
// the encoding just below it, and the next 29 are the way from there to the next.
struct PlainCase {
  Word is_plain;  // 1 if the result is normal, within three places, and clear of every boundary.
  Word error;     // In units of 2^-29 ULP.
  Word below;

  ULPSCOPE_SHARED PlainCase(Word got, Word high, Word low, Word least_high) {
    constexpr Word rebias = 896U << 20;
    constexpr Word beyond_high = (1151U << 20) - 1;
    constexpr Word half = 1 << 28;
    constexpr Word units_of_margin = 1 << 9;
    below = ((high - rebias) << 3 & ~sign_bit) | low >> 29 | (high & sign_bit);
    const Word fraction = low & (2 * half - 1);
    const Word steps = got - below;
    const int signed_error = static_cast<int>((steps << 29) - fraction);
    error =
        static_cast<Word>(signed_error < 0 ? 0 - static_cast<Word>(signed_error) : signed_error);
    // Near a power of two the steps change size, which matters only to a wrong result.
    const Word in_range = (high & ~sign_bit) - least_high < beyond_high - least_high;
    const Word is_close = steps + 3 <= 6;
    const Word is_decided = fraction - (half - units_of_margin) > 2 * units_of_margin;
    const Word is_regular =
        static_cast<Word>(((below + 4) & 0x7fffff) >= 8) | static_cast<Word>(error < half);
    is_plain = in_range & is_close & is_decided & is_regular;
  }

  ULPSCOPE_SHARED Word distance() const { return (error + (1 << 28)) >> 29; }
  ULPSCOPE_SHARED Word ulp_key(int place) const {
    return (error | (segment_size - 1)) - static_cast<Word>(place);
  }
  ULPSCOPE_SHARED float bound() const {
    return static_cast<float>(static_cast<int>(error >> 1) + 512);
  }
  ULPSCOPE_SHARED Word absolute_key() const { return bits_of(bound()) + (below & infinity_bits); }
  ULPSCOPE_SHARED Word relative_key() const {
    return bits_of(rough_quotient(bound(), float_of((below & 0x7fffff) | 0x3f800000)));
  }
};

// The leading word of the least estimate that is normal and outweighs the slack.
ULPSCOPE_SHARED Word least_plain_high(const Segment& segment) {
  return size_key(larger(0x1p-126, segment.slack / relative_tolerance));
}

// A polynomial segment whose results all have one exponent, and barely differ in size. Its largest
// absolute and relative errors then follow from the largest in ULPs, and need no work for each
// case.
struct EvenSegment {
  bool is_even;
  Word least_high;
  Word least_low;

  ULPSCOPE_SHARED explicit EvenSegment(const Segment& segment) {
    const double size = magnitude(segment.value);
    const double reach = segment.reach() + size * 0x1p-20;  // Eight places or more.
    least_high = static_cast<Word>(bits_of(size - reach) >> 32);
    least_low = static_cast<Word>(bits_of(size - reach));
    is_even = segment.method == Method::polynomial && reach < size * 0x1p-10 &&
              least_high >= least_plain_high(segment) && size < 0x1p128 &&
              least_high >> 20 == bits_of(size + reach) >> 52;
  }
};

struct PlainTotals {
  Word at_least[5];  // Plain cases whose distance is at least 0, 1, ...
  Word ulp_key;
  Word absolute_key;
  Word relative_key;

  // Takes the largest error to have come where the result is smallest.
  ULPSCOPE_SHARED void derive_other_keys(const EvenSegment& segment) {
    PlainCase worst(0, segment.least_high, segment.least_low, 0);
    worst.error = ulp_key | (segment_size - 1);
    absolute_key = worst.absolute_key();
    relative_key = worst.relative_key();
  }

  ULPSCOPE_SHARED void add_to(BlockSummary& summary, Word segment_place) const {
    if (at_least[0] == 0) {
      return;
    }
    for (Word distance = 0; distance < 5; ++distance) {
      summary.histogram[distance] +=
          at_least[distance] - (distance < 4 ? at_least[distance + 1] : 0);
      summary.largest_distance =
          larger(summary.largest_distance, at_least[distance] != 0 ? distance : 0);
    }
    constexpr double rounding_allowance = 1 + 0x1p-20;
    constexpr Word places = segment_size - 1;
    const double error = (ulp_key | places) * 0x1p-29 + margin;
    summary.worst[0] =
        larger(summary.worst[0], worst_key(error, segment_place + (~ulp_key & places)));
    const double absolute = widened((absolute_key & 0x7fffff) | 0x3f800000) *
                            power_of_two(static_cast<int>(absolute_key >> 23) - 2 * 127 - 28 - 23);
    summary.largest_absolute =
        larger(summary.largest_absolute, size_key(absolute * rounding_allowance));
    summary.largest_relative = larger(
        summary.largest_relative, size_key(widened(relative_key) * 0x1p-51 * rounding_allowance));
  }
};

// The totals of a whole even segment, by steps that are all taken for every case. They count only
// if every case was clear, which is known at the end.
struct EvenRun {
  static constexpr Word half = 1 << 28;
  static constexpr Word units_of_margin = 1 << 9;

  Word rebias;  // From the leading bits of an estimate to the encoding below it, and three more.
  int direction;
  Word farthest = 0;
  Word least_from_tie = ~Word{0};
  Word ulp_key = 0;
  Word distances = 0;
  Word squares = 0;
  Word sum = 0;
  Word falls = 0;

  // `function_direction` is as in FunctionFacts.
  ULPSCOPE_SHARED EvenRun(const Segment& even, int function_direction)
      : rebias(PlainCase(0, high_word(even.value), 0, 0).below - (high_word(even.value) << 3) - 3),
        direction(has_sign(even.value) ? -function_direction : function_direction) {}

  static ULPSCOPE_SHARED Word high_word(double y) { return static_cast<Word>(bits_of(y) >> 32); }

  ULPSCOPE_SHARED void add(Word input, Word got, Word previous, double y) {
    const auto low = static_cast<Word>(bits_of(y));
    farthest = larger(farthest, got - static_cast<Word>(bits_of(y) >> 29) - rebias);
    const auto signed_error = static_cast<int>((got << 29) - low);
    const auto error = static_cast<Word>(signed_error < 0 ? -signed_error : signed_error);
    least_from_tie = smaller(least_from_tie, (low - (half - units_of_margin)) * 8);
    ulp_key = larger(ulp_key, (error & ~Word{segment_size - 1}) | (~input & (segment_size - 1)));
    const Word distance = (error + half) >> 29;
    distances += distance;
    squares += distance * distance;
    sum += got;
    falls += (got - previous) * static_cast<Word>(direction) >> 31;
  }

  // `before` is the result for the input before the segment, and `last` for its last.
  ULPSCOPE_SHARED bool add_to(BlockSummary& summary, const Segment& segment, Word before,
                              Word last) const {
    // Two sums give the counts of three distances. Falls were found by the encodings' differences.
    if (farthest > 6 || least_from_tie <= 16 * units_of_margin || ulp_key >= 5 * half ||
        (direction != 0 && (is_nan(before) || before - last + (1 << 22) > 1 << 23))) {
      return false;
    }
    const Word twos = (squares - distances) / 2;
    PlainTotals totals{{segment_size, distances - twos, twos, 0, 0}, ulp_key, 0, 0};
    totals.derive_other_keys(EvenSegment(segment));
    totals.add_to(summary, segment.start % block_size);
    summary.bit_sum +=
        Wide{last} * segment_size + static_cast<Wide>(static_cast<int>(sum - last * segment_size));
    summary.findings[not_monotonic] += falls;
    return true;
  }
};

// Any case. False if the estimate `y` is too near a rounding boundary to tell.
ULPSCOPE_SHARED bool judge_case(const SweepRequest& request, Word input, Word got, double y,
                                double slack, Verdict& verdict) {
  const double radius = 2 * relative_tolerance * magnitude(y) + slack;
  Enclosure exact{y - radius, y + radius};
  if (!is_finite(y)) {
    exact = point(y);
  } else if (request.facts.beside_half != 0 && (input & ~sign_bit) - 1 < 0x1000000) {
    exact = beside(widened(input) / 2, widened(input) * request.facts.beside_half);
  } else if (magnitude(y) < 0x1p-170 && slack == 0) {
    exact = between(0, 0x1p-169, has_sign(y));  // One such estimate may stand for a whole segment.
  }
  const Grid grid = binary32_grid();
  const Correct correct(grid, exact);
  verdict = verdict_on(grid, request.flushes, got, correct, [&] {
    return grid.is_subnormal(input) && grid.is_same(got, request.result_at_zero[input >> 31]);
  });
  return correct.is_decided;
}

// The correct result throughout a uniform segment; all ones stands for any NaN.
ULPSCOPE_SHARED Word uniform_result(const Segment& segment) {
  const int kind = extreme_class(segment.value);
  if (kind == 0) {
    const Wide nearest = bits_of(segment.value) + (1 << 28);
    return PlainCase(0, static_cast<Word>(nearest >> 32), static_cast<Word>(nearest), 0).below;
  }
  return kind == 1 ? ~Word{0} : (kind % 2 != 0 ? sign_bit : 0) | (kind < 4 ? infinity_bits : 0);
}

// Counts more cases of a uniform segment, after one that gave its `result` has been judged.
ULPSCOPE_SHARED void repeat_last_case(BlockSummary& summary, Word result, Word count) {
  summary.histogram[0] += count;
  summary.tiny_cases += (result & infinity_bits) == 0 ? count : 0;
}

ULPSCOPE_SHARED void note_sample(BlockSummary& summary, Word place, const Segment& segment,
                                 double y) {
  summary.sample_place = block_size - place;
  summary.sample_value = y;
  summary.sample_tolerance = relative_tolerance * magnitude(y) + segment.slack;
}

}  // namespace ulpscope::filter
