#pragma once

#include <string>
#include <vector>

#include "src/commands/common/result.h"

namespace ulpscope {

/// A skip as a sentence, for where it means that the job was not done.
std::string shortfall_of(const Skipped& skipped);
std::vector<std::string> shortfalls_of(const std::vector<Skipped>& list);

}  // namespace ulpscope
