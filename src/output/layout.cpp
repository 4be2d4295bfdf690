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

std::string wrapped(std::string_view text, std::string_view lead, std::string_view indent) {
  std::string done;
  std::string line(lead);
  bool has_words = false;
  for (const auto& word : split(text)) {
    if (has_words && line.size() + 1 + word.size() > screen_width) {
      done += line + "\n";
      line = indent;
      has_words = false;
    }
    line += has_words ? " " + word : word;
    has_words = true;
  }
  return done + line + "\n";
}

std::string counted(unsigned long long count, std::string_view noun) {
  return with_commas(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace ulpscope
