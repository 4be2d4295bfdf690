#pragma once

#include "src/commands/audit/record/audit_record.h"

namespace ulpscope::audit {

/// Such as "the targets differ: contraction", followed by what the comparison does not cover.
std::string verdict_text(const AuditRecord& record, const FunctionReport& function);

/// The sentences about what the comparison does not cover; empty if it covers all.
std::string left_out_text(const FunctionReport& function);

}  // namespace ulpscope::audit
