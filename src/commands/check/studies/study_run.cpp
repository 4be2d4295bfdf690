#include "src/commands/check/studies/study_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/targets/choice.h"
#include "support/text.h"

namespace ulpscope::check {

TargetRecipe study_recipe_for(const std::string& text, const NamedRecipes& named) {
  const auto platform = platform_in(text);
  if (named.contains(platform) || !device_number(platform, "cublas")) {
    return recipe_for(text, named);
  }
  const auto parts = split(lower_case(text), ": ");
  const bool is_pedantic = parts.size() == 2 && parts[1] == "pedantic";
  auto spec = parse_target(is_pedantic ? platform + ":strict" : text);
  spec.text = text;
  return {spec};
}

std::vector<TargetRecipe> StudyRun::targets(const std::vector<std::string>& by_default) const {
  const auto named = recipes_in(request().config);
  std::vector<TargetRecipe> recipes;
  for (const auto& text : chosen_targets(request().targets, by_default)) {
    recipes.push_back(study_recipe_for(text, named));
  }
  return recipes;
}

void StudyRun::pass_over(const std::string& target, const std::string& reason) {
  passed_over_.push_back({target, reason});
}

void StudyRun::skip_idle_targets() {
  for (const auto& [target, reason] : passed_over_) {
    if (std::ranges::count(record.results, target, &Result::target) == 0 &&
        std::ranges::count(record.skipped, target, &Skipped::target) == 0) {
      skip(target, reason);
    }
  }
}

}  // namespace ulpscope::check
