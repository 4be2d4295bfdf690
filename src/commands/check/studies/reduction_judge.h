#pragma once

#include <vector>

#include "src/commands/check/record/record.h"
#include "src/commands/check/studies/reducer.h"
#include "support/progress.h"
#include "vectors/conditioned_terms.h"

namespace ulpscope::check {

/// One set of terms and what they add up to.
struct Summands {
  Summands(const Format& of_format, Terms all);

  const Format* format;
  Terms terms;
  ExactTotal total;
};

/// Runs each method `repeat` times in each of the reducer's launches, and judges the results.
std::vector<Result> examine_reducer(Reducer& reducer, const Summands& summands,
                                    const std::vector<Method>& methods, std::uint64_t repeat,
                                    Progress& progress);

}  // namespace ulpscope::check
