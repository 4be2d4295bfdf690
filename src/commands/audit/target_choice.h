#pragma once

#include "src/commands/audit/audit.h"
#include "src/targets/recipe.h"

namespace ulpscope::audit {

struct TargetChoice {
  std::vector<TargetRecipe> recipes;
  /// A CPU, if none is among them: it finds endless loops before a GPU does.
  std::optional<TargetRecipe> loop_detector;
};

/// The named targets, or else the usual ones, that can run here. The rest are added to the record's
/// skipped targets, and to the shortfalls if they were named. One target alone is given a partner.
TargetChoice choose_targets(const std::vector<std::string>& names, const NamedRecipes& named,
                            const Options& options, Record& record);

}  // namespace ulpscope::audit
