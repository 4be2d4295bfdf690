#include "src/output/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "support/text.h"

namespace ulpscope {

std::string counted(unsigned long long count, std::string_view noun) {
  return with_commas(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() <= 1) {
    return join(items, "");
  }
  const bool all_fit = items.size() <= most;
  return join({items.begin(), items.begin() + static_cast<long>(std::min(items.size(), most) - 1)},
              ", ") +
         " and " + (all_fit ? items.back() : fmt::format("{} more", items.size() - most + 1));
}

std::string as_sentence(std::string text) {
  if (!text.empty()) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text.empty() || text.ends_with('.') ? text : text + ".";
}

std::string describe_ulps(double ulps) {
  if (ulps == 0 || ulps >= 1e5) {
    return fmt::format("{:.3g}", ulps);
  }
  int decimals = 0;
  for (const double limit : {100, 10, 1}) {
    decimals += ulps < limit ? 1 : 0;
  }
  const double scale = std::pow(10, decimals);
  return fmt::format("{:.{}f}", std::ceil(ulps * scale) / scale, decimals);
}

std::string describe_share(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || part == whole) {
    return part == 0 ? "0%" : "100%";
  }
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.05) {
    return "<0.1%";
  }
  return percent > 99.95 ? ">99.9%" : fmt::format("{:.1f}%", percent);
}

}  // namespace ulpscope
