#pragma once

#include <optional>

#include "src/targets/recipe.h"

// The targets that ulpscope.toml defines, which every command takes.
namespace ulpscope {

struct ConfigFile;

inline constexpr const char* usual_config = "ulpscope.toml";

/// The file that defines `targets`: the one that was `given`, or else ulpscope.toml. A file that
/// merely lies in the folder is read only where a target's name would mean nothing else.
std::optional<std::string> config_for(const std::vector<std::string>& targets,
                                      const std::optional<std::string>& given);

NamedRecipes recipes_in(ConfigFile& file);

/// Empty where there is no file.
NamedRecipes recipes_in(const std::optional<std::string>& config);

/// Sets `config` as `config_for` says. With a file and no target named, all of the file's are
/// meant.
void settle_targets(std::vector<std::string>& targets, std::optional<std::string>& config);

}  // namespace ulpscope
