#pragma once

#include "device/mma_unit.h"
#include "src/commands/check/studies/mma_plan.h"
#include "src/commands/check/studies/study_run.h"

namespace ulpscope::check {

/// Probes `unit`, runs the job's cases on it and judges them. A measured unit is held against the
/// model of `capability`, or if there is none against the one that its probes imply.
Result examine_unit(const StudyRun& run, const MmaJob& job, const MmaUnit& unit, Origin origin,
                    int capability);

/// check --op mma
void study_mma(StudyRun& run, const MmaPlan& plan);

}  // namespace ulpscope::check
