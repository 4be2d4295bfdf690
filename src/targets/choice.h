#pragma once

#include <string>
#include <vector>

#include "src/targets/named_targets.h"
#include "src/targets/platforms.h"
#include "support/error.h"

namespace ulpscope {

// How every command comes by its targets: bad names end the run before anything is built, and a
// target that cannot run here is skipped with the reason.

/// The targets that the user named, each once, or else `by_default`.
std::vector<std::string> chosen_targets(const std::vector<std::string>& named,
                                        const std::vector<std::string>& by_default);

/// The same, ready to be opened. `config` may define some of those that were named. Throws for one
/// that could run nowhere.
std::vector<TargetRecipe> chosen_recipes(const std::vector<std::string>& named,
                                         const std::optional<std::string>& config,
                                         const std::vector<std::string>& by_default);

/// Why `work` could not be done; empty if it was.
template <class Work>
std::string obstacle_in(const Work& work) {
  try {
    work();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace ulpscope
