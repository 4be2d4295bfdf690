#include "src/output/layout.h"

#include <algorithm>

#include "support/text.h"

namespace ulpscope {

std::string Table::text() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto spare = std::max(widths[column], row[column].size()) - row[column].size();
      const char alignment = alignments_[column];
      const auto before = alignment == '>' ? spare : alignment == '^' ? spare / 2 : 0;
      line.append(before, ' ').append(row[column]).append(spare - before + gap_, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::size_t width_of(std::string_view text) {
  // Each character of UTF-8 has one byte that is not of the form 10xxxxxx.
  std::size_t width = 0;
  for (const char byte : text) {
    width += (byte & 0xc0) != 0x80 ? 1 : 0;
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
