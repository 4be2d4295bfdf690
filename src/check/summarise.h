#pragma once

#include "src/check/trial.h"
#include "src/record/record.h"

namespace ulpscope {

/// Adds the results and agreements of `trial` to `record`.
void summarise(const Trial& trial, const std::vector<Job>& jobs,
               const std::vector<Entrant>& entrants, Record& record);

}  // namespace ulpscope
