#pragma once

#include "src/judge/bounds.h"

namespace ulpscope {

/// The full profile's bound, or with `relaxed` the one under -cl-unsafe-math-optimizations.
Accuracy opencl_accuracy(std::string_view operation, const Format& format, bool relaxed);

}  // namespace ulpscope
