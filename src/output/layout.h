#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

inline constexpr std::size_t screen_width = 100;

/// Columns as wide as their cells. A row of one cell is a heading, and sets no width.
class Table {
 public:
  /// One of '<', '^' and '>' for each column.
  explicit Table(std::string alignments, std::size_t gap = 2)
      : alignments_(std::move(alignments)), gap_(gap) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::string text() const;

 private:
  std::string alignments_;
  std::size_t gap_;
  std::vector<std::vector<std::string>> rows_;
};

/// Breaks `text` at spaces to fit the screen. `lead` starts the first line, `indent` the others.
std::string wrapped(std::string_view text, std::string_view lead = "",
                    std::string_view indent = "  ");

/// Such as "1 case" and "2,000 cases".
std::string counted(unsigned long long count, std::string_view noun);

}  // namespace ulpscope
