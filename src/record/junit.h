#pragma once

#include <string>

#include "src/record/record.h"

namespace ulpscope {

/// One test case a result. It fails for a finding or, against a baseline, for a change.
std::string record_as_junit(const Record& record);

}  // namespace ulpscope
