// What a sweep keeps of each block of inputs. Counts are exact. Errors are upper bounds, which tell
// MPFR where to look for the maxima. Checkpoints store this layout.
#pragma once

#include "judge_common.h"

namespace ulpscope::filter {

constexpr Word block_size = 1 << 16;

enum Finding : unsigned char {
  class_change,
  wrong_zero_sign,
  flushed_input,
  flushed_result,
  not_monotonic,
  no_finding,
};

// Bins of the distance from the correctly rounded result: 0, 1, 2, 3, 4, then up to 8, 16, 256,
// 65536, and beyond.
constexpr int bin_count = 10;

ULPSCOPE_SHARED int bin_of(Word distance) {
  return distance <= 4       ? static_cast<int>(distance)
         : distance <= 8     ? 5
         : distance <= 16    ? 6
         : distance <= 256   ? 7
         : distance <= 65536 ? 8
                             : 9;
}

// One case, judged.
struct Verdict {
  Finding finding = no_finding;
  bool tiny = false;  // The correct result is subnormal or zero.
  Word distance = 0;
  double ulp_error = 0;
  double absolute_error = 0;
  double relative_error = 0;
  bool has_no_answer = false;  // No result is prescribed, so that any passes.

  // The other findings have no size.
  ULPSCOPE_SHARED bool is_measured() const {
    return finding == no_finding || finding == wrong_zero_sign;
  }
};

// Keys order as their errors do, and are rounded up. Among equal errors the lowest place wins.
ULPSCOPE_SHARED Word size_key(double error) {
  return static_cast<Word>((bits_of(error) + 0xffffffff) >> 32);
}
ULPSCOPE_SHARED double size_of_key(Word key) { return double_of(static_cast<Wide>(key) << 32); }
ULPSCOPE_SHARED Wide worst_key(double error, Word place) {
  return ((bits_of(error) + 0x1ffff) & ~Wide{0x1ffff}) | (block_size - place);
}
ULPSCOPE_SHARED double error_of_key(Wide key) { return double_of(key & ~Wide{0x1ffff}); }
ULPSCOPE_SHARED Word place_of_key(Wide key) {
  return block_size - static_cast<Word>(key & 0x1ffff);
}

// In a block of more than `block_size` inputs, the places in `worst` mean nothing.
struct BlockSummary {
  Wide bit_sum;
  Wide worst[2];  // Of results that are not tiny, and that are; 0 if there are none.
  // For the audit: what the filter takes the exact value to be at one input, and within what.
  double sample_value;
  double sample_tolerance;
  Word sample_place;  // block_size - place, or 0 for none.
  Word largest_absolute;
  Word largest_relative;
  Word largest_distance;
  Word tiny_cases;
  Word tiny_misrounded;
  Word histogram[bin_count];
  Word findings[no_finding];
  Word without_answer;  // These are also in the first bin.

  ULPSCOPE_SHARED void add(Word place, const Verdict& verdict) {
    if (verdict.finding != no_finding) {
      ++findings[verdict.finding];
    }
    if (!verdict.is_measured()) {
      return;
    }
    ++histogram[bin_of(verdict.distance)];
    without_answer += verdict.has_no_answer ? 1 : 0;
    tiny_cases += verdict.tiny ? 1 : 0;
    tiny_misrounded += verdict.tiny && verdict.distance != 0 ? 1 : 0;
    raise(place, verdict);
  }

  // Takes in the errors of a case, without counting it.
  ULPSCOPE_SHARED void raise(Word place, const Verdict& verdict) {
    // With no index that varies, a GPU can keep a summary in registers.
    const Wide key = worst_key(verdict.ulp_error, place);
    worst[0] = larger(worst[0], verdict.tiny ? 0 : key);
    worst[1] = larger(worst[1], verdict.tiny ? key : 0);
    largest_absolute = larger(largest_absolute, size_key(verdict.absolute_error));
    largest_relative = larger(largest_relative, size_key(verdict.relative_error));
    largest_distance = larger(largest_distance, verdict.distance);
  }

  // Takes in all but the sample.
  ULPSCOPE_SHARED void merge(const BlockSummary& other) {
    bit_sum += other.bit_sum;
    worst[0] = larger(worst[0], other.worst[0]);
    worst[1] = larger(worst[1], other.worst[1]);
    largest_absolute = larger(largest_absolute, other.largest_absolute);
    largest_relative = larger(largest_relative, other.largest_relative);
    largest_distance = larger(largest_distance, other.largest_distance);
    without_answer += other.without_answer;
    tiny_cases += other.tiny_cases;
    tiny_misrounded += other.tiny_misrounded;
    for (int bin = 0; bin < bin_count; ++bin) {
      histogram[bin] += other.histogram[bin];
    }
    for (int finding = 0; finding < no_finding; ++finding) {
      findings[finding] += other.findings[finding];
    }
  }
};

static_assert(sizeof(BlockSummary) == 128);

}  // namespace ulpscope::filter
