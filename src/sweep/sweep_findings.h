#pragma once

#include "src/sweep/sweep_record.h"

namespace ulpscope {

/// Such as "exp f32", or "fast_exp against exp f32".
std::string describe_subject(const SweepResult& result);

/// In hex, then in decimal.
std::string describe_witness(const SweepResult& result, const Witness& witness);

}  // namespace ulpscope
