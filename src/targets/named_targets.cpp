#include "src/targets/named_targets.h"

#include <algorithm>

#include "src/targets/config_file.h"
#include "src/targets/platforms.h"

namespace ulpscope {
namespace {

TargetRecipe recipe_in(ConfigTable& table, const std::string& name,
                       const std::filesystem::path& folder) {
  const auto platform = table.text("platform");
  const auto compiler = table.words("compiler");
  if (platform.has_value() == !compiler.empty() || name.find_first_of(": ") != name.npos) {
    throw table.error(
        "a target needs a name with no colon or space, and either a compiler or a platform");
  }
  TargetRecipe recipe;
  try {
    recipe = platform ? recipe_for(*platform, {}) : TargetRecipe{parse_target("host"), compiler};
  } catch (const Error& error) {
    throw table.error(error.what());
  }
  recipe.spec.text = name;
  std::ranges::move(table.words("flags"), std::back_inserter(recipe.spec.raw_flags));
  recipe.launcher = {table.words("runner"), table.list("environment")};
  if (!recipe.is_cpu() &&
      !(recipe.launcher.runner.empty() && recipe.launcher.environment.empty())) {
    throw table.error("only a CPU's target can have a runner or an environment");
  }
  for (auto* command : {&recipe.compiler, &recipe.launcher.runner}) {
    if (!command->empty() && command->front().find('/') != std::string::npos) {
      command->front() = folder / command->front();
    }
  }
  table.refuse_other_keys();
  return recipe;
}

}  // namespace

std::optional<std::string> config_for(const std::vector<std::string>& targets,
                                      const std::optional<std::string>& given) {
  const bool are_all_built_in = std::ranges::all_of(
      targets, [](const std::string& target) { return is_platform(platform_in(target)); });
  if (given || are_all_built_in || !std::filesystem::exists(usual_config)) {
    return given;
  }
  return usual_config;
}

NamedRecipes recipes_in(ConfigFile& file) {
  NamedRecipes recipes;
  for (auto& [name, table] : file.targets) {
    recipes[name] = recipe_in(table, name, file.folder);
  }
  return recipes;
}

NamedRecipes recipes_in(const std::optional<std::string>& config) {
  if (!config) {
    return {};
  }
  auto file = read_config_file(*config);
  return recipes_in(file);
}

void settle_targets(std::vector<std::string>& targets, std::optional<std::string>& config) {
  config = config_for(targets, config);
  if (!config || !targets.empty()) {
    return;
  }
  for (const auto& [name, table] : read_config_file(*config).targets) {
    targets.push_back(name);
  }
  if (targets.empty()) {
    throw Error("{} defines no target; begin one with [targets.NAME]", *config);
  }
}

}  // namespace ulpscope
