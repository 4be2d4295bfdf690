#pragma once

#include <array>

#include "src/commands/diff/measure.h"
#include "support/progress.h"

namespace ulpscope::diff {

/// The values of both arrays, converted to one format and one order.
struct Streams {
  const Format& format;
  std::uint64_t count;
  Reader a;
  Reader b;
};

struct ScanRequest {
  Tolerance tolerance{};
  std::size_t worst = 0;
  double fill_value = 0;
  std::optional<DiffMap> map{};  // Has its edges, and no cells yet.
  unsigned threads = 0;
};

struct ValuePair {
  std::uint64_t position = 0;
  Bits a = 0;
  Bits b = 0;
};

/// Upper bounds on the largest differences and the largest value of one segment, to within 4%.
class SegmentBounds {
 public:
  SegmentBounds() = default;
  SegmentBounds(double abs, double rel, double scale)
      : abs_(code_of(abs)), rel_(code_of(rel)), scale_(code_of(scale)) {}

  bool differs() const { return abs_ != 0; }
  double abs() const { return value_of(abs_); }  // Infinite for a class change, as `rel` is.
  double rel() const { return value_of(rel_); }
  double scale() const { return value_of(scale_); }

 private:
  static constexpr int dropped_bits = 47;

  static std::uint16_t code_of(double size) {
    const auto bits =
        std::bit_cast<std::uint64_t>(std::min(size, std::numeric_limits<double>::max()));
    return size == 0 ? 0 : static_cast<std::uint16_t>((bits >> dropped_bits) + 1);
  }
  static double value_of(std::uint16_t code) {
    return std::bit_cast<double>(std::uint64_t{code} << dropped_bits);
  }

  std::uint16_t abs_ = 0;
  std::uint16_t rel_ = 0;
  std::uint16_t scale_ = 0;
};

/// Ties go to the lower position, so nothing here depends on the number of threads.
struct Scan {
  struct Special {
    std::uint64_t count = 0;
    ValuePair first;
  };

  std::array<Special, Difference::special_categories> specials{};
  std::array<std::uint64_t, 132> histogram{};  // By the bit length of the distance, from 1.
  std::uint64_t failing = 0;
  double max_rel = 0;
  double scale = 0;
  std::vector<ValuePair> worst{};  // The pair that is furthest apart comes first.
  std::optional<ValuePair> worst_absolute{};
  std::optional<ValuePair> first_failure{};
  std::optional<DiffMap> map{};
  std::vector<SegmentBounds> segments{};

  std::uint64_t count_of(Difference::Category category) const {
    return specials[static_cast<std::size_t>(category)].count;
  }
  /// Counts the pairs that are not identical, except those of two NaNs.
  std::uint64_t differing() const;
};

/// Compares the streams in one pass. Throws `Interrupted`.
Scan scan(const Streams& streams, const ScanRequest& request, Progress& progress);

/// The pairs at `count` positions from the `first`.
std::vector<ValuePair> pairs_from(const Streams& streams, std::uint64_t first, std::size_t count);

}  // namespace ulpscope::diff
