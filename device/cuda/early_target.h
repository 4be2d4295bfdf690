#pragma once

#include "device/target.h"

namespace ulpscope {

/// A capability before `first_compiled`, by its documented rules. It needs no CUDA.
std::unique_ptr<Target> open_early_model(const TargetSpec& spec, int capability);

}  // namespace ulpscope
