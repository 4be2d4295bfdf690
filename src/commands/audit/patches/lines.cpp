#include "src/commands/audit/patches/lines.h"

#include <fmt/core.h>

#include <span>

namespace ulpscope::audit {
namespace {

using Lines = std::span<const std::string>;

/// The fewest lines to drop from each, after which both go on alike.
std::pair<std::size_t, std::size_t> lines_to_drop(Lines a, Lines b) {
  for (std::size_t both = 1; both < a.size() + b.size(); ++both) {
    for (std::size_t of_a = 0; of_a <= both && of_a < a.size(); ++of_a) {
      if (both - of_a < b.size() && a[of_a] == b[both - of_a]) {
        return {of_a, both - of_a};
      }
    }
  }
  return {a.size(), b.size()};
}

std::string marked(char mark, Lines lines) {
  std::string text;
  for (const auto& line : lines) {
    text += mark + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return text;
}

}  // namespace

std::vector<std::string> lines_with_breaks(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size()) {
    lines.push_back(text.substr(start, std::min(text.find('\n', start), text.size()) + 1 - start));
  }
  return lines;
}

std::string unified_diff(const std::string& file, const std::string& before,
                         const std::string& after) {
  const auto old_lines = lines_with_breaks(before);
  const auto new_lines = lines_with_breaks(after);
  std::string text = fmt::format("--- {0}\t\n+++ {0}\t\n", file);
  for (Lines a = old_lines, b = new_lines; !a.empty() || !b.empty();) {
    const bool is_same = !a.empty() && !b.empty() && a[0] == b[0];
    const auto [of_a, of_b] =
        is_same ? std::pair<std::size_t, std::size_t>(1, 1) : lines_to_drop(a, b);
    if (!is_same) {
      text += fmt::format("@@ -{},{} +{},{} @@\n{}{}",
                          old_lines.size() - a.size() + (of_a == 0 ? 0 : 1), of_a,
                          new_lines.size() - b.size() + (of_b == 0 ? 0 : 1), of_b,
                          marked('-', a.first(of_a)), marked('+', b.first(of_b)));
    }
    a = a.subspan(of_a);
    b = b.subspan(of_b);
  }
  return text;
}

}  // namespace ulpscope::audit
