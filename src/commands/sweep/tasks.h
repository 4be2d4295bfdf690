#pragma once

#include "src/commands/sweep/enumeration.h"
#include "src/commands/sweep/setup.h"

namespace ulpscope::sweep {

struct TasksDone {
  std::uint64_t of_all_parts;
  std::vector<TaskOutcome> outcomes;  // In order. After Ctrl-C some are missing.
};

/// Does what falls to `part`. `progress` may be null.
TasksDone run_tasks(const SweepSetup& setup, const Options& options, const Part& part,
                    Checkpoint& checkpoint, Progress* progress);

EnumerationPlan enumeration_plan(const SweepSetup& setup, const Options& options);

/// Takes finished tasks, in order, into the record's results. A search's lanes become one.
void add_outcomes(Record& record, std::vector<TaskOutcome> outcomes);

}  // namespace ulpscope::sweep
