#pragma once

#include "src/commands/check/record/record.h"
#include "src/commands/check/trial.h"

namespace ulpscope::check {

/// Adds the results and agreements of `trial` to `record`.
void summarise(const Trial& trial, const std::vector<Job>& jobs,
               const std::vector<BuiltTarget>& targets, Record& record);

}  // namespace ulpscope::check
