#pragma once

#include <string>
#include <vector>

#include "src/record/record.h"

namespace ulpscope {

/// Lists the target, unless it is there for that reason already. Returns whether it was new.
bool add_skipped(std::vector<Skipped>& list, const Skipped& skipped);

/// A skip as a sentence, for where it means that the job was not done.
std::string shortfall_of(const Skipped& skipped);
std::vector<std::string> shortfalls_of(const std::vector<Skipped>& list);

}  // namespace ulpscope
