#include "src/targets/choice.h"

#include <algorithm>

#include "support/add_once.h"

namespace ulpscope {

std::vector<std::string> chosen_targets(const std::vector<std::string>& named,
                                        const std::vector<std::string>& by_default) {
  std::vector<std::string> targets;
  for (const auto& text : named.empty() ? by_default : named) {
    add_once(targets, text);
  }
  return targets;
}

std::vector<TargetRecipe> chosen_recipes(const std::vector<std::string>& named,
                                         const std::optional<std::string>& config,
                                         const std::vector<std::string>& by_default) {
  const auto defined = named.empty() ? NamedRecipes{} : recipes_in(config);
  std::vector<TargetRecipe> recipes;
  for (const auto& text : chosen_targets(named, by_default)) {
    recipes.push_back(recipe_for(text, defined));
  }
  return recipes;
}

}  // namespace ulpscope
