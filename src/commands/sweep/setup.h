#pragma once

#include "src/commands/sweep/plan.h"
#include "src/commands/sweep/swept_function.h"
#include "src/commands/sweep/targets.h"
#include "support/progress.h"

namespace ulpscope::sweep {

using SweptFunctions = std::vector<std::unique_ptr<SweptFunction>>;

/// A sweep's functions, built for its targets.
struct SweepSetup {
  SweepPlan plan;
  Record record;  // As yet without results.
  std::vector<SweepTarget> targets{};
  std::vector<SweptFunctions>
      by_subject{};  // For each subject that runs, one on each target that has it.
  std::vector<RunCondition> conditions{};  // All but those of the code.
};

SweepSetup set_up_sweep(const Options& options, const Part& part, Progress& progress);

/// For each target with a compiler, a digest of all that was built for it and has been loaded so
/// far.
std::vector<RunCondition> code_conditions(const SweepSetup& setup);
std::vector<RunCondition> all_conditions(const SweepSetup& setup);

/// Whether it is the digest of a target's code, which shards of version 1.0.0 lack.
bool is_about_code(const RunCondition& condition);

}  // namespace ulpscope::sweep
