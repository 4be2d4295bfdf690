#pragma once

#include "device/kernel.h"
#include "src/differ/diagnosis.h"
#include "src/differ/tally.h"

namespace ulpscope {

/// Measures one target's output against the reference, and counts its deviations by cause.
Tally judge(const Batch& batch, const KernelOutput& output, const Suspect& suspect);

}  // namespace ulpscope
