#include "src/targets/recipe.h"

#include <algorithm>

#include "device/host/host_target.h"
#include "device/same_math.h"
#include "src/targets/platforms.h"
#include "support/error.h"

namespace ulpscope {

namespace {

/// In the order in which their flags apply. Throws if they contradict each other.
std::vector<const Mode*> modes_of_both(const TargetSpec& defined, const TargetSpec& given) {
  std::string text = platform_in(given.text) + ":default";
  for (const TargetSpec* spec : {&defined, &given}) {
    for (const Mode* mode : spec->modes) {
      text += fmt::format("+{}", mode->name);
    }
  }
  return parse_target(text).modes;
}

}  // namespace

std::unique_ptr<Target> TargetRecipe::open() const {
  return is_cpu() ? open_host(spec, compiler, launcher) : open_target(spec);
}

TargetRecipe TargetRecipe::changed(Toolchain toolchain, const FlagChange& change) const {
  TargetRecipe result = *this;
  auto& flags = result.spec.raw_flags = spec.flags_for(toolchain);
  result.spec.modes.clear();
  std::erase_if(flags,
                [&](const auto& flag) { return std::ranges::count(change.removed, flag) != 0; });
  flags.insert(flags.end(), change.added.begin(), change.added.end());
  return result;
}

std::vector<std::string> TargetRecipe::macros() const {
  std::vector<std::string> found;
  std::ranges::copy_if(spec.raw_flags, std::back_inserter(found), [](const std::string& flag) {
    return flag.size() > 2 && flag != same_math::flag &&
           (flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I"));
  });
  return found;
}

TargetRecipe recipe_for(const std::string& target, const NamedRecipes& named) {
  const auto spec = parse_target(target);
  if (const auto found = named.find(target.substr(0, target.find(':'))); found != named.end()) {
    TargetRecipe recipe = found->second;
    recipe.spec.text = target;
    recipe.spec.modes = modes_of_both(recipe.spec, spec);
    std::ranges::copy(spec.raw_flags, std::back_inserter(recipe.spec.raw_flags));
    return recipe;
  }
  require_platform(spec);
  return {spec, host_compiler(spec.platform)};
}

}  // namespace ulpscope
