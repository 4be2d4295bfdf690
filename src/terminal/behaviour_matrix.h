#pragma once

#include <string>

#include "src/record/record.h"

namespace ulpscope {

/// Each target's behaviours on one line, under the CPU or GPU that it ran on.
std::string behaviour_matrix(const Record& record);

}  // namespace ulpscope
