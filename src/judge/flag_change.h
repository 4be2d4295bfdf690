#pragma once

#include <compare>
#include <string>
#include <vector>

namespace ulpscope {

/// A change to a target's flags.
struct FlagChange {
  std::vector<std::string> added{};
  std::vector<std::string> removed{};

  bool empty() const { return added.empty() && removed.empty(); }
  friend auto operator<=>(const FlagChange&, const FlagChange&) = default;
};

/// Both changes at once.
FlagChange combined(FlagChange first, const FlagChange& second);

/// As a user would make it in their own build, such as "add -ffp-contract=off".
std::string describe(const FlagChange& change);

}  // namespace ulpscope
