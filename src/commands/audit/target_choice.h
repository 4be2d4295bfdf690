#pragma once

#include "src/commands/audit/audit.h"
#include "src/targets/recipe.h"

namespace ulpscope::audit {

struct TargetChoice {
  std::vector<TargetRecipe> recipes;
  /// A CPU, if none is among them: it finds endless loops before a GPU does.
  std::optional<TargetRecipe> loop_detector;
  bool runs_openmp = false;  // The function has directives, and some target honours them.
};

/// What of a request decides its targets.
struct TargetWishes {
  std::vector<std::string> names;
  std::vector<std::string> linked;  // Objects and libraries.
  bool has_openmp = false;          // In what the function reaches.
  bool is_fortran = false;

  friend auto operator<=>(const TargetWishes&, const TargetWishes&) = default;
};

TargetWishes target_wishes(const FunctionRequest& request, const std::string& function);

bool uses_openmp(const TargetRecipe& recipe);

/// The named targets, or else the usual ones, that can run here. The rest are added to the record's
/// skipped targets, and to the shortfalls if they were named. One target alone is given a partner.
TargetChoice choose_targets(const TargetWishes& wishes, NamedRecipes named,
                            const std::optional<TargetRecipe>& project, const Options& options,
                            Record& record);

}  // namespace ulpscope::audit
