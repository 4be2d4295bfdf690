#pragma once

#include <cstdint>

#include "reference/rounding.h"
#include "src/commands/check/record/record.h"

namespace ulpscope::check {

/// The errors of some results against their exact values. Tallies merge in any order.
struct ErrorTally {
  std::uint64_t cases = 0;
  std::uint64_t misrounded = 0;
  double max_ulp_error = 0;
  Bits max_ulp_distance = 0;
  double max_scaled_error = 0;

  /// `magnitude` is the sum of the terms' magnitudes. Returns the ULP error, or 0 unless both
  /// values are finite.
  double add(const Format& format, Bits got, const Real& exact, Bits rounded, double magnitude);
  void merge(const ErrorTally& other);

  /// Sets the measures of `result`, which has a study.
  void fill(Result& result) const;
};

}  // namespace ulpscope::check
