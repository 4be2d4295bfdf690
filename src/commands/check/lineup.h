#pragma once

#include <memory>
#include <vector>

#include "src/commands/check/plan.h"
#include "src/targets/operation_build.h"
#include "support/progress.h"

namespace ulpscope::check {

/// A target that is built and verified, and the jobs that it takes.
struct Entrant {
  std::unique_ptr<OperationBuild> runner;
  std::vector<bool> takes;                  // One for each job.
  std::unique_ptr<OperationBuild> model{};  // Of a real GPU, to hold it against.
};

struct Lineup {
  std::vector<Entrant> entrants;
  std::vector<Skipped> skipped;
};

/// Opens and builds the targets of `request`. One that cannot run here is skipped with the reason.
Lineup line_up(const Request& request, const std::vector<Job>& jobs, unsigned threads,
               Progress& progress);

/// For each entrant, one of another platform to set it beside, preferably in the same
/// mode: for a GPU, that is the CPU.
std::vector<std::optional<std::size_t>> partners(const std::vector<Entrant>& entrants);

}  // namespace ulpscope::check
