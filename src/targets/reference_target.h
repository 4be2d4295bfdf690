#pragma once

#include "device/target.h"

namespace ulpscope {

/// MPFR itself, so that a vector file can be checked like any target's output.
std::unique_ptr<Target> open_reference();

}  // namespace ulpscope
