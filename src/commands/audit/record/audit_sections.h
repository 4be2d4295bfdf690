#pragma once

#include "src/commands/audit/record/audit_record.h"
#include "src/commands/common/circumstances.h"

namespace ulpscope::audit {

/// Error against time, and every build. The function must have a study.
Section study_section(const FunctionReport& function);

/// The source, with each cause and note under its line. Empty if the record has no line of it.
std::vector<Listing> annotated_source(const AuditRecord& record, const FunctionReport& function);

}  // namespace ulpscope::audit
