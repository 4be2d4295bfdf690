#pragma once

#include "src/arrays/text/number.h"

namespace ulpscope {

struct Dialect {
  char separator = ',';  // A space stands for any run of blanks, and lets fields touch.
  char decimal_mark = '.';
};

struct Field {
  enum class Kind : std::uint8_t { number, empty, missing, asterisks, word, unclosed_quote };

  Kind kind = Kind::empty;
  std::string_view text;  // Without the blanks and quotes around it.
  Number number;
};

/// Splits one line of a table.
class Fields {
 public:
  Fields(std::string_view line, Dialect dialect) : rest_(line), dialect_(dialect) {}

  /// False after the last.
  bool next(Field& field) {
    skip_blanks();
    if (is_done_ || (rest_.empty() && dialect_.separator == ' ')) {
      return false;
    }
    // Nearly every field is a number that ends where it should.
    if (dialect_.separator != dialect_.decimal_mark &&
        scan_number(rest_, dialect_.decimal_mark, field.number)) {
      const auto length = field.number.text.size();
      if (length == rest_.size() || rest_[length] == dialect_.separator) {
        field.kind = Field::Kind::number;
        field.text = {rest_.data(), length};
        pass(length);
        return true;
      }
    }
    next_with_care(field);
    return true;
  }

 private:
  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_[0]) &&
           (rest_[0] != '\t' || dialect_.separator != '\t')) {
      rest_.remove_prefix(1);
    }
  }

  /// Moves past a field of that length and its separator.
  void pass(std::size_t length) {
    is_done_ = length >= rest_.size();
    rest_.remove_prefix(is_done_ ? rest_.size() : length + 1);
  }

  void next_with_care(Field& field);

  std::string_view rest_;
  Dialect dialect_;
  bool is_done_ = false;
};

/// Whether a line of a table is no row: it is a comment, or holds only separators.
bool is_comment(std::string_view line);
bool is_empty_row(std::string_view line, char separator);

/// What stands for the values that a printed array leaves out.
constexpr bool is_ellipsis(std::string_view text) {
  return text == "..." || text == "\u2026" || text == "\u22ee" || text == "\u22ef";
}

/// Whether `rest` starts with a field that touches `number`.
bool touches_next_field(const Number& number, std::string_view rest, char decimal_mark);

}  // namespace ulpscope
