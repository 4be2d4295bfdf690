#pragma once

#include <string>

#include "src/commands/common/record.h"

namespace ulpscope {

/// One screen, or with `detail` also every result and deviation.
std::string record_as_text(const Record& record, bool detail);

}  // namespace ulpscope
