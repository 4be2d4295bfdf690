#pragma once

#include <optional>

#include "src/commands/check/studies/mma_plan.h"
#include "src/commands/check/studies/reduction_study.h"

namespace ulpscope::check {

/// Divides a request between the checks of single operations and the studies of many terms at once:
/// tensor cores, whole matrix products and long reductions.
class Studies {
 public:
  /// Throws for bad input, before anything runs.
  explicit Studies(const Request& request);

  /// Empty if nothing is left for the checks of single operations.
  const std::optional<Request>& rest() const { return rest_; }

  /// Adds to `record`. After Ctrl-C, it holds what had run.
  void run(Record& record, unsigned threads, Progress& progress) const;

 private:
  std::optional<MmaPlan> mma_;
  std::optional<ReductionPlan> reductions_;
  bool products_ = false;
  std::optional<Request> rest_;
};

}  // namespace ulpscope::check
