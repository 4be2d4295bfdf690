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

/// How many columns `text` takes on the screen.
std::size_t width_of(std::string_view text);

/// Breaks `text` at spaces to fit `width`. `lead` starts the first line, `indent` the others.
std::string wrapped(std::string_view text, std::string_view lead = "",
                    std::string_view indent = "  ", std::size_t width = screen_width);

}  // namespace ulpscope
