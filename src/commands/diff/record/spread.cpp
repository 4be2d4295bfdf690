#include "src/commands/diff/record/spread.h"

#include <algorithm>
#include <cmath>

#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {

double typical_distance(const DiffResult& result) {
  const auto all = count_beyond(result, 0);
  std::uint64_t so_far = 0;
  for (const UlpBin& bin : result.histogram) {
    so_far += bin.count;
    if (so_far >= all - all / 2) {
      return std::min(std::ldexp(1.0, bin.ulp_bits) - 1, result.max_ulp_distance);
    }
  }
  return 0;
}

std::uint64_t count_beyond(const DiffResult& result, int bits) {
  std::uint64_t count = 0;
  for (const UlpBin& bin : result.histogram) {
    count += bin.ulp_bits > bits ? bin.count : 0;
  }
  return count;
}

std::uint64_t far_apart_count(const DiffResult& result) {
  if (!holds_floats(result)) {
    return 0;
  }
  // A ULP is at least 2^-precision of a value. In a narrow format, 32 ULPs are the least to count.
  static_assert(0x1p-13 > largest_small_share);
  return count_beyond(result, std::max(find_format(result.format)->precision - 13, 5));
}

bool are_few(const DiffResult& result, std::uint64_t count) {
  return count <= std::max<std::uint64_t>(1, count_beyond(result, 0) / 50);
}

}  // namespace ulpscope::diff
