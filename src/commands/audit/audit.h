#pragma once

#include "src/commands/audit/record/audit_record.h"
#include "support/progress.h"

namespace ulpscope::audit {

struct AuditOutcome {
  AuditRecord record;
  std::vector<std::string> shortfalls;  // What was asked for and not done.
  std::string reproducer;               // Of the first function that differs, if one was asked for.
};

/// The files that the request would read, so that no output replaces one.
std::vector<std::string> files_read_by(const AuditRequest& request);

/// Throws `Error` for a request that cannot be begun. After Ctrl-C it returns what is done.
AuditOutcome run_audit(const AuditOptions& options, Progress& progress);

}  // namespace ulpscope::audit
