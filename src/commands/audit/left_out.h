#pragma once

#include "src/commands/audit/builds/function_sources.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/audit/survey/survey.h"

namespace ulpscope::audit {

/// A sentence for each kind of thing that the comparison does not cover. `ignored` is the value of
/// --ignore-lines; this throws if that cannot be read.
std::vector<AuditNote> describe_left_out(const FunctionText& function,
                                         const std::vector<Omission>& omissions,
                                         const std::string& ignored);

/// Names the functions of the file that the user may also have meant.
std::optional<AuditNote> passed_over_note(const AuditedFunction& function,
                                          const FunctionSource& source);

}  // namespace ulpscope::audit
