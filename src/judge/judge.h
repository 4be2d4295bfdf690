#pragma once

#include "device/kernel.h"
#include "src/judge/diagnosis.h"
#include "src/judge/tally.h"

namespace ulpscope {

/// Measures one target's output against the reference, and counts its deviations by cause.
Tally judge(const Batch& batch, const KernelOutput& output, const JudgedTarget& target);

}  // namespace ulpscope
