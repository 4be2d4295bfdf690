#pragma once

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

  Difference(const Format& format, Bits a, Bits b);

  bool counts() const { return category != Category::none && category != Category::nan_payload; }
};

/// A tolerance as plain numbers, for the inner loops. A limit that was not given passes nothing.
struct Limits {
  explicit Limits(const Tolerance& tolerance);

  bool is_given;
  Bits steps = 0;
  double abs;
  double rel;

  bool passes(const Difference& difference) const {
    return !difference.counts() ||
           (is_given && difference.category != Difference::Category::class_change &&
            (difference.distance <= steps || difference.abs <= abs || difference.rel <= rel));
  }
};

constexpr int bit_length(Bits value) { return value == 0 ? 0 : 128 - leading_zeros(value); }

}  // namespace ulpscope::diff
