#include "src/commands/common/skipped.h"

#include <algorithm>

namespace ulpscope {

std::string shortfall_of(const Skipped& skipped) {
  return skipped.target + " could not run: " + skipped.reason;
}

std::vector<std::string> shortfalls_of(const std::vector<Skipped>& list) {
  std::vector<std::string> shortfalls(list.size());
  std::ranges::transform(list, shortfalls.begin(), shortfall_of);
  return shortfalls;
}

}  // namespace ulpscope
