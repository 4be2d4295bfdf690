// Finds the worst result within a window: a run of encodings of one operand, the other held fixed,
// over which MPFR has fitted the function with a polynomial whose leading terms are double-doubles.
#pragma once

#include "judge_common.h"

namespace ulpscope::filter {

struct Window {
  Wide operands[2];  // The moving one is at the window's first encoding.
  Word moving;
  Word mask;  // The number of encodings, less one.
  Word samples;
  Word phase;
  // Results times both are in ULPs; one factor alone could overflow.
  double scale[2];
  // In ULPs, by powers of the offset from the middle.
  double constant[2];
  double linear[2];
  double higher[3];

  // An odd multiplier visits every encoding once before any twice.
  ULPSCOPE_SHARED Word offset(Word sample) const { return (sample * 0x9e3779b1 + phase) & mask; }

  // The subtraction is exact and the product fused, so the large terms cancel without error.
  ULPSCOPE_SHARED double ulp_error(Word at, double got) const {
    const double t = double_of(bits_of(0x1p52) | at) - (0x1p52 + ((mask + 1) >> 1));
    const double rest = fused(
        t, fused(t, fused(t, fused(t, higher[2], higher[1]), higher[0]), linear[1]), constant[1]);
    return magnitude(fused(-t, linear[0], got * scale[0] * scale[1] - constant[0]) - rest);
  }

  // Orders samples by error, then by offset. A NaN or an infinity comes above every number.
  ULPSCOPE_SHARED Wide key(Word at, double got) const {
    return (bits_of(ulp_error(at, got)) >> 31 << 31) | at;
  }
};

ULPSCOPE_SHARED Word offset_of_key(Wide key) { return static_cast<Word>(key) & 0x7fffffff; }

// Each window is shared among this many blocks of a GPU.
constexpr Word blocks_per_window = 4;

}  // namespace ulpscope::filter
