#include "src/commands/common/skipped_lines.h"

#include <fmt/core.h>

#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {

std::string skipped_lines(std::vector<Skipped> skipped) {
  std::string text;
  while (!skipped.empty()) {
    const auto reason = skipped.front().reason;
    std::vector<std::string> targets;
    std::erase_if(skipped, [&](const Skipped& one) {
      if (one.reason == reason) {
        targets.push_back(one.target);
      }
      return one.reason == reason;
    });
    text += wrapped(fmt::format("Skipped {}: {}.", join(targets, ", "), reason));
  }
  return text;
}

}  // namespace ulpscope
