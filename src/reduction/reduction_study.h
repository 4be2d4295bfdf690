#pragma once

#include "device/reducer.h"
#include "src/check/study_run.h"
#include "vectors/conditioned_terms.h"

namespace ulpscope {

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

/// What a request asks of reductions.
struct ReductionPlan {
  /// `operations` are sum, dot or both. Throws for a name that is unknown.
  ReductionPlan(const Request& request, std::vector<std::string> operations);

  std::vector<std::string> ops;
  std::vector<const Format*> formats;
  std::vector<Method> methods;
  std::vector<double> conditions;
  std::uint64_t terms;
  std::uint64_t repeat;
};

inline constexpr std::uint64_t most_terms = std::uint64_t{1} << 27;

/// check --op sum,dot
void study_reductions(StudyRun& run, const ReductionPlan& plan);

}  // namespace ulpscope
