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

std::vector<TargetSpec> chosen_specs(const std::vector<std::string>& named,
                                     const std::vector<std::string>& by_default) {
  std::vector<TargetSpec> specs;
  for (const auto& text : chosen_targets(named, by_default)) {
    require_platform(specs.emplace_back(parse_target(text)));
  }
  return specs;
}

}  // namespace ulpscope
