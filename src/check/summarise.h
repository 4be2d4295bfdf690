#pragma once

#include "src/check/trial.h"
#include "src/record/record.h"

namespace ulpscope {

Witness witness_of(const Subject& subject, const Example& example, bool with_flags = false);

/// The counts, measures and deviations of `tally`, in a result that lacks only whose it is.
Result result_of(const Subject& subject, const Tally& tally, const Documentation& documentation);

/// Adds the results and agreements of `trial` to `record`.
void summarise(const Trial& trial, const std::vector<Job>& jobs,
               const std::vector<Entrant>& entrants, Record& record);

}  // namespace ulpscope
