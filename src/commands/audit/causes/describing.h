#pragma once

#include "src/commands/audit/causes/diagnosis.h"
#include "src/commands/audit/record/record.h"
#include "src/commands/audit/search/search.h"

// Turns what an audit has found into the parts of its record.
namespace ulpscope::audit {

/// Empty for a site outside the user's files. It is of the function's own program, or of `program`.
std::optional<SourcePlace> place_of(const AuditedFunction& function, const ir::Site& site,
                                    const ir::Program* program = nullptr);

/// The lines from the first to the last that the function's own code is on, in each file.
std::vector<SourcePlace> lines_of(const AuditedFunction& function, const ReplayTrace& trace);

SourcePlace place_at(const FunctionText& function, const FileLine& line);

std::vector<AuditedParameter> parameters_of(const AuditedFunction& function);
BitsByName inputs_at(const InputDomain& domain, WordSpan point);

AuditNote note_of(const AuditedFunction& function, const ir::Remark& remark);
AuditedTarget summary_of(const Build& build, const BuildTally& comparison);

/// With what holds for the cause wherever it acts.
CauseExplanation explanation_of(Cause cause);

/// Adds the reason to the list, or only its build's name if another build has the same one.
CauseExplanation& add_explanation(std::vector<CauseExplanation>& explanations, const Pair& pair,
                                  const Reason& reason);

}  // namespace ulpscope::audit
