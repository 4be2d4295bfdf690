#include "src/judge/flag_change.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "device/same_math.h"
#include "support/text.h"

namespace ulpscope {

FlagChange combined(FlagChange first, const FlagChange& second) {
  first.added.insert(first.added.end(), second.added.begin(), second.added.end());
  first.removed.insert(first.removed.end(), second.removed.begin(), second.removed.end());
  // What takes the place of --use_fast_math must not outlast the switches that undo it.
  constexpr std::array opposites{std::pair("--ftz=false", "--ftz=true"),
                                 std::pair("--prec-div=true", "--prec-div=false"),
                                 std::pair("--prec-sqrt=true", "--prec-sqrt=false")};
  for (const auto& [kept, undone] : opposites) {
    if (std::ranges::count(first.added, kept) != 0) {
      std::erase(first.added, undone);
    }
  }
  return first;
}

std::string describe(const FlagChange& change) {
  auto added = change.added;
  auto removed = change.removed;
  std::erase(removed, "-use_fast_math");
  // Our worker reads this macro. A user's program gets the same from its link line.
  const bool stops_flushing = std::erase(added, "-DULPSCOPE_KEEP_SUBNORMALS") != 0;
  std::vector<std::string> parts;
  if (std::erase(added, same_math::flag) != 0) {
    std::erase(added, "-ffp-contract=off");
    std::erase(added, "--fmad=false");
    parts.emplace_back("use same-math (ulpscope's math functions, and no fusing)");
  }
  if (std::erase(removed, same_math::flag) != 0) {
    parts.emplace_back("leave out same-math");
  }
  // OpenCL's switches are options of our own, which a user's build has to spell otherwise.
  if (std::erase(added, "-DULPSCOPE_CONTRACT=0") != 0) {
    parts.emplace_back("write #pragma OPENCL FP_CONTRACT OFF");
  }
  std::erase_if(added, [&](const std::string& flag) {
    if (flag.starts_with("-no-cl-")) {
      parts.push_back(fmt::format("leave out {} and any option that includes it", flag.substr(3)));
    }
    return flag.starts_with("-no-cl-");
  });
  if (!removed.empty()) {
    parts.push_back("remove " + join(removed, " "));
  }
  if (!added.empty()) {
    parts.push_back("add " + join(added, " "));
  }
  if (stops_flushing) {
    parts.emplace_back("keep subnormals (linking with -ffast-math flushes them)");
  }
  return join(parts, ", ");
}

}  // namespace ulpscope
