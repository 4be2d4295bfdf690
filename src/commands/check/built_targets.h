#pragma once

#include <memory>
#include <vector>

#include "src/commands/check/plan.h"
#include "src/targets/operation_build.h"
#include "support/progress.h"

namespace ulpscope::check {

/// A target that is built and verified, and the jobs that it takes.
struct BuiltTarget {
  std::unique_ptr<OperationBuild> runner;
  std::vector<bool> takes;                  // One for each job.
  std::unique_ptr<OperationBuild> model{};  // Of a real GPU, to hold it against.
};

struct BuiltTargets {
  std::vector<BuiltTarget> targets;
  std::vector<Skipped> skipped;
};

/// Opens and builds the targets of `request`. One that cannot run here is skipped with the reason.
BuiltTargets build_targets(const Request& request, const std::vector<Job>& jobs, unsigned threads,
                           Progress& progress);

/// For each target, the one of another platform that it is compared with, preferably in the same
/// mode. A GPU is compared with the CPU.
std::vector<std::optional<std::size_t>> partners(const std::vector<BuiltTarget>& targets);

}  // namespace ulpscope::check
