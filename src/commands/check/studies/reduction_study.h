#pragma once

#include "device/reduction_method.h"
#include "src/commands/check/studies/study_run.h"

namespace ulpscope::check {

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

}  // namespace ulpscope::check
