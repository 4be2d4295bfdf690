#pragma once

#include "src/audit/record/audit_record.h"
#include "src/audit/search/search.h"

namespace ulpscope {

/// Each compiler at each level with each single flag, and first of all the build that the others
/// are compared with. A GPU has no levels, and flags of its own.
std::vector<TargetRecipe> study_recipes(const std::vector<TargetRecipe>& compilers,
                                        const AuditRequest& request);

/// `builds` have all opened, and the first has compiled.
FlagStudy study_flags(const AuditedFunction& function, std::span<Build* const> builds,
                      const AuditPlan& plan, Progress& progress);

}  // namespace ulpscope
