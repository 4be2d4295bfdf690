#pragma once

#include "src/commands/report/saved_run.h"

namespace ulpscope::report {

/// What was asked for and not done, as the rest of a record shows it. Records of version 1.0.0 do
/// not list that.
std::vector<std::string> implied_shortfalls(const AnyRecord& record);

}  // namespace ulpscope::report
