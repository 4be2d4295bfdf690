#pragma once

#include "src/commands/audit/record/request.h"
#include "src/targets/named_targets.h"

namespace ulpscope::audit {

struct Config {
  NamedRecipes recipes;
  std::vector<std::string> targets;  // Their names, in the file's order.
  std::vector<FunctionRequest> functions;
};

/// Paths in it start from its own folder. Throws, naming the line, for a key or value that is
/// wrong.
Config read_config(const std::string& path);

}  // namespace ulpscope::audit
