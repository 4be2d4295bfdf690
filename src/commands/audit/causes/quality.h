#pragma once

#include "src/commands/audit/record/record.h"
#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

/// Fresh ordinary inputs, some with their exact values, on which builds are measured alike.
class TestSet {
 public:
  TestSet(const AuditedFunction& function, const Pace& pace, std::uint64_t seed);

  /// Its times are worth having only while nothing else runs.
  Quality measure(Build& build) const { return measure(build, times_of(build)); }
  Quality measure(Build& build, std::span<const double> times) const;

  /// The nanoseconds of a call in each of a few runs, the least first. Empty if it cannot be timed.
  std::vector<double> times_of(Build& build) const;

 private:
  const AuditedFunction& function_;
  Pace pace_;
  Points timed_;
  Points judged_;
  std::vector<std::vector<Real>> exact_;
};

/// Whether the code relies on rounding so much that real arithmetic gives quite another number, as
/// with x + 0x1p52 - 0x1p52. The exact value is then no measure of any build.
bool is_unlike_real_arithmetic(const AuditedFunction& function, const ReplayTrace& written,
                               std::size_t output, const Real& exact);

}  // namespace ulpscope::audit
