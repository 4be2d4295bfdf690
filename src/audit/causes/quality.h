#pragma once

#include "src/audit/record/audit_record.h"
#include "src/audit/search/search.h"

namespace ulpscope {

/// The ULP error; 0 for the right NaN or infinity, and infinite for the wrong class.
double error_of(const Format& format, std::uint64_t got, const Real& exact);

/// Fresh ordinary inputs, some with their exact values, on which builds are measured alike.
class Yardstick {
 public:
  Yardstick(const AuditedFunction& function, const Pace& pace, std::uint64_t seed);

  /// Its times are worth having only while nothing else runs.
  Quality measure(Build& build) const;

 private:
  const AuditedFunction& function_;
  Pace pace_;
  Points timed_;
  Points judged_;
  std::vector<std::vector<Real>> exact_;
};

}  // namespace ulpscope
