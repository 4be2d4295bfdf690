// Judges binary32 quotients of consecutive dividends by one divisor, from the residual alone.
#pragma once

#include "sweep_summary.h"

namespace ulpscope::filter {

constexpr int most_dividends = 128;

// How a GPU cuts a block of whole rows: into tiles of `most_dividends` rows and `width` columns.
struct QuotientTiles {
  static constexpr Word width = 4096;

  Word across;
  Word down;

  ULPSCOPE_SHARED QuotientTiles(Wide block_length, Word row_length)
      : across((row_length + width - 1) / width),
        down((static_cast<Word>(block_length) / row_length + most_dividends - 1) / most_dividends) {
  }

  ULPSCOPE_SHARED Word count() const { return across * down; }
};

// Totals of many runs, in few enough words for a GPU's registers.
struct QuotientTotals {
  Wide bit_sum = 0;
  Word at_least[3] = {};  // Cases whose distance is at least 0, 1 and 2.
  double ulp_error = 0;
  double absolute_error = 0;
  double relative_error = 0;

  // Takes `divide(a, b)` for `count` encodings from `a` up. False, with nothing added, unless all
  // operands and results are normal and clear of a power of two, and each result within two places.
  template <class Divide>
  ULPSCOPE_SHARED bool add_run(const Divide& divide, Word a, int count, Word b) {
    constexpr Word fraction = 0x7fffff;
    constexpr Word one = 0x3f800000;
    const int a_field = static_cast<int>(a >> 23 & 0xff);
    const int b_field = static_cast<int>(b >> 23 & 0xff);
    const int exponent = a_field - b_field;
    // The significands' quotient lies between 1/2 and 2. Their distances here are in last places.
    const int first = static_cast<int>(a & fraction) - static_cast<int>(b & fraction);
    const int last = first + count - 1;
    constexpr int clearance = 32;
    constexpr int far = (1 << 23) - clearance;
    const bool is_below_one = last < -clearance;
    if (smaller(a_field, b_field) == 0 || larger(a_field, b_field) == 0xff || exponent < -124 ||
        exponent > 126 || (a & fraction) + static_cast<Word>(count - 1) > fraction ||
        (!is_below_one && first <= clearance) || first < -far || last > far) {
      return false;
    }
    // Everything is scaled to [1, 2), so that no flag of the code under test can flush a residual.
    const Word offset = ((a ^ b) & ~(~Word{0} >> 1)) + (static_cast<Word>(exponent) << 23);
    const float least = float_of((a & fraction) | one);
    const float divisor = float_of((b & fraction) | one);
    const float ulp = is_below_one ? 0x1p-24F : 0x1p-23F;
    // A residual is `divisor * ulp` for each ULP of error. It is exact up to one ULP, and no
    // quotient is a tie. Beyond that, rounding keeps its order with a rounded limit unless the two
    // are equal.
    const auto limit = [&](float ulps) { return bits_of(fused(divisor, ulp * ulps, 0.0F)) * 2; };
    const Word one_off = limit(0.5F);
    const Word two_off = limit(1.5F);
    Word largest = 0;
    Word wrong = 0;
    Word twice_wrong = 0;
    Word sum = 0;
    Word got = 0;
    bool is_unsure = false;
    float dividend = least;
    ULPSCOPE_UNROLLED(8)
    for (int index = 0; index < count; ++index) {
      got = divide(a + static_cast<Word>(index), b);
      const Word size = bits_of(fused(float_of(got - offset), -divisor, dividend)) * 2;
      largest = larger(largest, size);
      wrong += size > one_off ? 1 : 0;
      twice_wrong += size > two_off ? 1 : 0;
      is_unsure |= size == two_off;
      sum += got;
      dividend += 0x1p-23F;
    }
    if (is_unsure || largest >= limit(2.5F)) {
      return false;
    }
    const auto cases = static_cast<Word>(count);
    bit_sum += Wide{got} * cases + static_cast<Wide>(static_cast<int>(sum - got * cases));
    at_least[0] += cases;
    at_least[1] += wrong;
    at_least[2] += twice_wrong;
    const double residual = widened(largest / 2) * (largest > limit(1) ? 1 + 0x1p-23 : 1);
    const double error = rough_quotient(residual, widened(bits_of(divisor)));
    ulp_error = larger(ulp_error, error * (is_below_one ? 0x1p24 : 0x1p23));
    absolute_error = larger(absolute_error, error * power_of_two(exponent));
    relative_error = larger(relative_error, rough_quotient(residual, widened(bits_of(least))));
    return true;
  }

  // The place of the worst case is not known.
  ULPSCOPE_SHARED void add_to(BlockSummary& summary) const {
    if (at_least[0] == 0) {
      return;
    }
    summary.bit_sum += bit_sum;
    summary.histogram[0] += at_least[0] - at_least[1];
    summary.histogram[1] += at_least[1] - at_least[2];
    summary.histogram[2] += at_least[2];
    const Word distance = (at_least[1] != 0 ? 1 : 0) + (at_least[2] != 0 ? 1 : 0);
    summary.raise(0, {no_finding, false, distance, ulp_error, absolute_error, relative_error});
  }
};

}  // namespace ulpscope::filter
