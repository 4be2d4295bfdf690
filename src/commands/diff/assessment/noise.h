#pragma once

#include "src/commands/diff/assessment/precision.h"

namespace ulpscope::diff {

/// Sizes of differences, in steps at the size of the data. docs/inside/diff.md has the table.
struct StepLimits {
  double usual;          // A typical difference up to this is rounding-sized,
  double gross;          // and one above this is beyond rounding.
  double least_outlier;  // No single difference up to this stands out,
  double gross_outlier;  // and one above this may be beyond rounding.
};

/// How large the differences of two arrays usually are, as their sample shows. The rounding error
/// of a value follows the terms that made it, which may have cancelled. So a difference is set
/// against the value or its neighbours, whichever is larger.
class Noise {
 public:
  explicit Noise(const Compared& compared);

  /// The part of a difference that neither printing nor flushing to zero accounts for.
  double excess(const Value& value) const;

  /// The size of the values in one run.
  double size_of(std::span<const Value> run) const;

  /// The excess in steps, at the value's own size or at `least_size`.
  double steps(const Value& value, double least_size) const {
    return excess(value) / std::max({value.size(), least_size, least_normal_}) / step;
  }

  /// Whether one digit of a log's number is so coarse that only it excuses the difference.
  bool has_coarse_spelling(const Value& value) const;

  Precision precision;
  double step;  // Between 1 and the next number.
  StepLimits limits;
  double data_size = 0;              // Of the whole array, or 0 if its numbers are unrelated.
  double floor = 0;                  // No value counts as smaller than this.
  double typical = 0;                // In steps, like the next two.
  double threshold = 0;              // A larger difference is an outlier.
  double mean = 0;                   // This one includes what printing accounts for.
  std::vector<double> sample_steps;  // Of each of the sample's data.

 private:
  double printed_error(const Value& value, bool by_spelling) const;
  double find_data_size() const;
  bool has_peaks_over_noise() const;

  const Compared& compared_;
  double least_normal_;
  bool has_text_;
};

}  // namespace ulpscope::diff
