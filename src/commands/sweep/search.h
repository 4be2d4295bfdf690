#pragma once

#include <functional>
#include <optional>

#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/swept_function.h"

namespace ulpscope::sweep {

struct SearchPlan {
  Ranges ranges;
  std::optional<double> seconds;
  std::optional<std::uint64_t> cases;  // With this budget alone, every run gives the same result.
  std::optional<double> max_ulp;
  std::uint64_t seed = 1;
  unsigned threads = 0;
};

bool is_searchable(const Subject& subject);

/// Searches for the largest error until the budget is spent or Ctrl-C comes. The filter only
/// nominates cases: every figure is MPFR's, and a lower bound. `advanced` receives each share of
/// the budget used.
SweepResult search(SweptFunction& swept, const SearchPlan& plan,
                   const std::function<void(double)>& advanced);

}  // namespace ulpscope::sweep
