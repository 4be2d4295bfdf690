#pragma once

#include "src/commands/audit/routine/routine_build.h"
#include "src/program/replay/trace_reading.h"
#include "src/program/routine/run/bounded_numbers.h"

// Finds causes in the calculation of one output: by replaying it, and by its form.
namespace ulpscope::audit {

struct CalculationCause {
  Cause cause;
  ir::Site site{};
  std::string call{};
  std::string description{};  // If the cause's own does not fit.
  bool is_of_first = false;   // Of two calculations that are compared.
};

/// Each operation rounded as IEEE 754 says, in the order of the source.
Real value_as_written(const routine::Calculation& calculation);

/// If a replay of what `build` may have done gives `result`, the first step of each kind that
/// departs from IEEE 754 in it. A call counts only if `other` has another result for it.
std::optional<std::vector<CalculationCause>> replayed_causes(
    const routine::Calculation& calculation, const Real& result, RoutineBuild& build,
    RoutineBuild& other, bool may_fuse);

/// How two calculations of one exact value differ in their order and their formats.
std::vector<CalculationCause> differences_in_form(const routine::Calculation& first,
                                                  const routine::Calculation& other);

/// The constant with the fewest digits among those that only one of the two has, and where it is
/// used.
CalculationCause roughest_constant(const routine::Calculation& first,
                                   const routine::Calculation& other);

/// The first product that a tensor core computes, if there is any.
std::optional<ir::Site> matrix_product_in(const routine::Calculation& calculation);

/// Empty also if the code means its terms to cancel, as a compensated sum does.
std::optional<Cancellation> cancellation_in(const routine::Calculation& calculation);

}  // namespace ulpscope::audit
