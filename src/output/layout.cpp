#include "src/output/layout.h"

#include <algorithm>

#include "support/text.h"

namespace ulpscope {

bool fits_screen(std::string_view text) {
  constexpr int screen_height = 40;
  return std::ranges::count(text, '\n') <= screen_height;
}

std::size_t width_of(std::string_view text) {
  // Each character of UTF-8 has one byte that is not of the form 10xxxxxx.
  std::size_t width = 0;
  bool is_in_colour_code = false;
  for (const char byte : text) {
    is_in_colour_code = is_in_colour_code || byte == '\x1b';
    width += !is_in_colour_code && (byte & 0xc0) != 0x80 ? 1 : 0;
    is_in_colour_code = is_in_colour_code && byte != 'm';
  }
  return width;
}

std::string wrapped(std::string_view text, std::string_view lead, std::string_view indent,
                    std::size_t width) {
  std::string done;
  std::string line(lead);
  bool has_words = false;
  for (const auto& word : split(text)) {
    if (has_words && width_of(line) + 1 + width_of(word) > width) {
      done += line + "\n";
      line = indent;
      has_words = false;
    }
    line += has_words ? " " + word : word;
    has_words = true;
  }
  return done + line + "\n";
}

}  // namespace ulpscope
