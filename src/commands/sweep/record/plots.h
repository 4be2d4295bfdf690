#pragma once

#include "src/commands/sweep/record/record.h"
#include "src/output/plot.h"

namespace ulpscope::sweep {

struct SweepSeries {
  std::string label;
  const Request* request;
  const SweepResult* result;
};

/// Error against input. Every `coarseness` bins, a power of two, become one, which keeps their
/// maximum. Empty if no series has a profile.
std::optional<Plot> profile_plot(const std::string& subject, const std::vector<SweepSeries>& all,
                                 std::uint64_t coarseness);

/// Empty if no series has a census.
std::optional<Plot> distance_plot(const std::string& subject, const std::vector<SweepSeries>& all);

}  // namespace ulpscope::sweep
