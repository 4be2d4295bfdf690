#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/arrays/text/number.h"

// How the words of a log become names.
namespace ulpscope {

/// These begin the names of numbers that have no label of their own, and may or may not belong to
/// the label that stands next to them.
inline constexpr std::string_view after_label = "numbers after ";
inline constexpr std::string_view before_label = "numbers before ";

constexpr bool is_wordy(char byte) {
  return is_letter(byte) || is_digit(byte) || (byte & 0x80) != 0;
}

/// Empty unless the line has `count` names. With `needs_gaps`, more than a blank must part some.
std::vector<std::string> names_of_columns(std::string_view line, std::size_t count,
                                          bool needs_gaps);

/// Empty unless the `header` is padded so that a name ends right above the end of each of the
/// `numbers`, which are parts of the `row`.
std::vector<std::string> names_above(std::string_view header, std::string_view row,
                                     std::span<const std::string_view> numbers);

/// The last few words, from the last clause. They leave out the unit of a number before them.
std::string last_phrase(std::string_view text, bool follows_number);

/// Whether the last clause has another before it, so that both may be labels: "min, max =".
bool may_list_labels(std::string_view text, bool follows_number);

}  // namespace ulpscope
