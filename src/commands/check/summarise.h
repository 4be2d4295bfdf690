#pragma once

#include "src/commands/check/trial.h"
#include "src/commands/common/record.h"

namespace ulpscope {

/// Adds the results and agreements of `trial` to `record`.
void summarise(const Trial& trial, const std::vector<Job>& jobs,
               const std::vector<Entrant>& entrants, Record& record);

}  // namespace ulpscope
