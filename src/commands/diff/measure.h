#pragma once

#include <algorithm>
#include <bit>

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// How two values of one format differ.
struct Difference {
  // The special ones come first, in the order in which they are reported.
  enum class Category : std::uint8_t {
    class_change,
    flushed_in_a,
    flushed_in_b,
    signed_zero,
    nan_payload,
    value,
    none
  };
  static constexpr std::size_t special_categories = static_cast<std::size_t>(Category::value);

  Category category = Category::none;
  Bits distance = 0;  // These three are 0 unless both values are finite.
  double abs = 0;
  double rel = 0;  // `abs` divided by the larger magnitude.
  double size_of_b = 0;

  Difference(const Format& format, Bits a, Bits b);

  bool counts() const { return category != Category::none && category != Category::nan_payload; }
};

/// numpy's test. Like numpy, it rounds each step to binary32 or binary16 if the values are those.
class NumpyLimit {
 public:
  NumpyLimit(const Tolerance& tolerance, const Format& format);

  bool passes(double gap, double size_of_b) const {
    return rounded(gap) <= rounded(atol + rounded(rtol * size_of_b));
  }

  double modulus(double real, double imaginary) const;

  bool is_given;
  double rtol = 0;
  double atol = 0;

 private:
  /// Adding a large power of two pushes out the extra bits. Unlike `round_to`, this vectorises.
  double rounded(double size) const {
    constexpr std::uint64_t exponent = 0x7ffULL << 52;
    const auto bits = std::bit_cast<std::uint64_t>(std::max(size, least_normal_));
    const double large = std::bit_cast<double>(bits & exponent) * extra_bits_;
    return (size + large) - large;
  }

  double least_normal_ = 0;
  double extra_bits_ = 0;  // As a power of two, or 0 if nothing is rounded.
};

/// A tolerance as plain numbers, for the inner loops. A limit that was not given passes nothing.
struct Limits {
  Limits(const Tolerance& tolerance, const Format& format);

  bool is_given;
  Bits steps = 0;
  double abs;
  double rel;
  NumpyLimit numpy;

  bool passes(const Difference& difference) const {
    return !difference.counts() ||
           (is_given && difference.category != Difference::Category::class_change &&
            (difference.distance <= steps || difference.abs <= abs || difference.rel <= rel ||
             (numpy.is_given && numpy.passes(difference.abs, difference.size_of_b))));
  }
};

constexpr int bit_length(Bits value) { return value == 0 ? 0 : 128 - leading_zeros(value); }

}  // namespace ulpscope::diff
