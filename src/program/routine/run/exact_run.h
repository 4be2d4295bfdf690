#pragma once

#include "src/program/routine/run/access_check.h"
#include "src/program/routine/run/bounded_numbers.h"
#include "src/program/routine/run/tracer.h"

namespace ulpscope::routine {

struct ExactOutput {
  Real value;
  double width = 0;           // Of the interval that holds it.
  double rounding_error = 0;  // As in `Computed`, like the next.
  bool has_met_nan = false;
  std::optional<ir::Number> number{};  // An integer has none.
};

/// One launch of a routine in real arithmetic.
class ExactRun {
 public:
  /// `accesses` are those of the same launch. If `wanted` is a sample, only the blocks that matter
  /// to it are run. `order` is as in `Launch`.
  ExactRun(const Reading& reading, const LaunchData& data, const AccessReport& accesses,
           std::span<const Element> wanted, bool is_sample, std::uint64_t order = 0);

  /// One for each that is wanted, or none if either of the next two says why.
  std::vector<ExactOutput> outputs;
  std::optional<ir::Remark> stop;
  std::optional<UnsetUse> unset;
  std::optional<ir::Site> from_bits;  // As in `Tracer`, like the next.
  std::vector<bool> has_run;
  std::unique_ptr<BoundedNumbers> numbers;

 private:
  void attempt(const Reading& reading, LaunchData data, const AccessReport& accesses,
               std::span<const Element> wanted, bool is_sample, std::uint64_t order);
};

}  // namespace ulpscope::routine
