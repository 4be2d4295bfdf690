#pragma once

#include "src/commands/audit/builds/function_sources.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/audit/survey/survey.h"

namespace ulpscope::audit {

/// A sentence for each kind of thing that the comparison does not cover. `ignored` is the value of
/// --ignore-lines; this throws if that cannot be read.
std::vector<AuditNote> describe_left_out(const AuditedFunction& function,
                                         const FunctionSource& source,
                                         const std::vector<Omission>& omissions,
                                         const std::string& ignored);

}  // namespace ulpscope::audit
