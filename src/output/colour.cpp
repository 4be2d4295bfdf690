#include "src/output/colour.h"

#include <fmt/core.h>

#include <array>

namespace ulpscope {

Colour colour_of(Tone tone) {
  return std::array{"", "2", "32", "33", "31"}.at(static_cast<std::size_t>(tone));
}

std::string painted(std::string_view lines, Colour colour) {
  if (colour.empty()) {
    return std::string(lines);
  }
  std::string text;
  while (!lines.empty()) {
    const auto start = std::min(lines.find_first_not_of(" \n"), lines.size());
    const auto end = std::min(lines.find('\n', start), lines.size());
    text += lines.substr(0, start);
    if (start < end) {
      text += fmt::format("\x1b[{}m{}\x1b[0m", colour, lines.substr(start, end - start));
    }
    lines.remove_prefix(end);
  }
  return text;
}

}  // namespace ulpscope
