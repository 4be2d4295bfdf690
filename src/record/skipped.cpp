#include "src/record/skipped.h"

#include <algorithm>

namespace ulpscope {

bool add_skipped(std::vector<Skipped>& list, const Skipped& skipped) {
  if (std::ranges::count(list, skipped) != 0) {
    return false;
  }
  list.push_back(skipped);
  return true;
}

std::string shortfall_of(const Skipped& skipped) {
  return skipped.target + " could not run: " + skipped.reason;
}

std::vector<std::string> shortfalls_of(const std::vector<Skipped>& list) {
  std::vector<std::string> shortfalls(list.size());
  std::ranges::transform(list, shortfalls.begin(), shortfall_of);
  return shortfalls;
}

}  // namespace ulpscope
