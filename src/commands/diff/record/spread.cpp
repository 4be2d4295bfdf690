#include "src/commands/diff/record/spread.h"

#include <algorithm>
#include <cmath>

#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {
namespace {

/// The difference in ULPs of the largest value, or of the pair itself where there is no scale.
/// It is never more than the pair's own distance.
double steps_at_scale(const DiffResult& result, const DiffElement& element) {
  const double size = has_scale(result) ? result.scale
                                        : std::max(magnitude_of(result, element.a),
                                                   magnitude_of(result, element.b));
  const double share = element.absolute_error.value_or(0) / size;
  return std::isfinite(share)
             ? std::min(element.ulp_distance.value_or(0),
                        std::ldexp(share, find_format(result.format)->fraction_bits))
             : 0;
}

}  // namespace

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

Outliers outliers_of(const DiffResult& result) {
  constexpr double least_factor = 32;
  constexpr std::uint64_t least_differences = 10;
  constexpr std::uint64_t handful = 3;
  const auto& largest = has_scale(result) ? result.worst_absolute : result.worst;
  const double typical = typical_distance(result);
  if (!holds_floats(result) || !largest || !(typical >= 1) ||
      count_beyond(result, 0) < least_differences) {
    return {};
  }
  const auto factor_of = [&](const DiffElement& element) {
    return steps_at_scale(result, element) / typical;
  };
  Outliers found{{&*largest}, factor_of(*largest)};
  if (found.factor < least_factor) {
    return {};
  }
  if (const auto rivals = count_beyond(result, std::ilogb(*largest->ulp_distance) - 1);
      rivals > handful && !are_few(result, rivals)) {
    return {};
  }
  for (const DiffElement& element : result.worst_elements) {
    const bool is_listed = element.index == largest->index && element.part == largest->part;
    if (!is_listed && factor_of(element) >= least_factor && found.elements.size() < handful) {
      found.elements.push_back(&element);
      found.factor = std::min(found.factor, factor_of(element));
    }
  }
  return found;
}

}  // namespace ulpscope::diff
