#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ulpscope {

/// A line of a log without its numbers. Most lines differ from an earlier one in their numbers
/// alone, and seeing that is much quicker than splitting them into tokens.
class LineForm {
 public:
  /// The `numbers` are parts of the `line`, written with decimal points. The result is empty unless
  /// any plain numbers in their places would leave the line's other tokens as they are.
  static std::optional<LineForm> of(std::string_view line,
                                    std::span<const std::string_view> numbers);

  /// What all lines of one form begin with.
  static std::string_view start_of(std::string_view line);

  /// True only if the line has these words, and plain numbers in these places.
  bool fits(std::string_view line) const;

  const std::string& after_numbers() const { return end_; }

 private:
  std::vector<std::string> gaps_;  // Before each number, with at most one blank at the end.
  std::string end_;
};

}  // namespace ulpscope
