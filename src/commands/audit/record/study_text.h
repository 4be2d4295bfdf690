#pragma once

#include "src/commands/audit/record/audit_record.h"

namespace ulpscope::audit {

/// A row for each group of builds with the same bits, or with `detail` for each build.
std::string study_text(const FunctionReport& function, bool detail);

}  // namespace ulpscope::audit
