#pragma once

#include "src/audit/builds/recipe.h"
#include "src/audit/record/request.h"

namespace ulpscope {

inline constexpr const char* usual_config = "ulpscope.toml";

struct Config {
  NamedRecipes recipes;
  std::vector<std::string> targets;  // Their names, in the file's order.
  std::vector<FunctionRequest> functions;
};

/// Paths in it start from its own folder. Throws, naming the line, for a key or value that is
/// wrong.
Config read_config(const std::string& path);

}  // namespace ulpscope
