#pragma once

#include "src/commands/audit/routine/judgement.h"

namespace ulpscope::audit {

std::vector<AuditedParameter> routine_parameters(const Setting& setting, const Trial& trial);

/// One output of a launch on every side, with no causes yet. `place` is in the judgement's entries.
AuditWitness launch_witness(const Setting& setting, const FunctionReport& report,
                            const std::optional<std::string>& config, const Trial& trial,
                            const Results& results, const Judgement& judgement, std::size_t place);

}  // namespace ulpscope::audit
