#pragma once

#include "src/commands/audit/record/audit_record.h"

// What both the terminal and the page say of an audit.
namespace ulpscope::audit {

std::string function_heading(const FunctionReport& function);

/// The largest difference from the first target, and the cases that gave no result.
std::string extent_text(const AuditedTarget& one);

std::string cause_sentence(const CauseExplanation& cause);

/// The flag, how the cause was shown, and how often it matters.
std::string evidence_text(const FunctionReport& function, const CauseExplanation& cause);

/// The causes that a fix leaves; empty if there are none.
std::string remaining_text(const AuditFix& fix);

std::string verdict_text(const AuditRecord& record, const FunctionReport& function);

/// The sentences about what the comparison does not cover; empty if it covers all.
std::string left_out_text(const FunctionReport& function);

}  // namespace ulpscope::audit
