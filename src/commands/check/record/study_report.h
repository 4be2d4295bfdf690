#pragma once

#include <string>

#include "src/commands/common/record.h"

namespace ulpscope {

/// The results that have a study, as tables. With `detail`, also the witnesses of each probe.
std::string study_report(const Record& record, bool detail);

}  // namespace ulpscope
