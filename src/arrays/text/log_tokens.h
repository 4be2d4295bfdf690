#pragma once

#include <algorithm>
#include <optional>

#include "src/arrays/text/number.h"
#include "src/arrays/text/remarks.h"

namespace ulpscope {

/// Splits one line of a log. Each mark of punctuation is a word of its own.
class LineTokens {
 public:
  enum class Kind : std::uint8_t { number, asterisks, word };

  LineTokens(std::string_view line, char decimal_mark) : line_(line), decimal_mark_(decimal_mark) {}

  /// Moves to the next token. False after the last.
  bool next() {
    position_ += length_;
    length_ = 0;
    tabs_ = position_ == 0 ? 1 : 0;
    while (position_ < line_.size() && is_blank(line_[position_])) {
      tabs_ += line_[position_] == '\t' ? 1 : 0;
      ++position_;
    }
    if (position_ == line_.size()) {
      return false;
    }
    const auto rest = line_.substr(position_);
    const bool is_in_leader =
        rest[0] == decimal_mark_ && position_ > 0 && line_[position_ - 1] == rest[0];
    if (may_start_number(rest) && !is_in_leader && scan_number(rest, decimal_mark_, number_) &&
        stands_alone(number_, rest.substr(number_.text.size()))) {
      kind_ = Kind::number;
      length_ = number_.text.size();
    } else if (rest.starts_with("***")) {
      length_ = std::min(rest.find_first_not_of('*'), rest.size());
      kind_ = is_alone() || is_in_banner() ? Kind::word : Kind::asterisks;
    } else {
      kind_ = Kind::word;
      length_ = word_length(rest);
    }
    return true;
  }

  Kind kind() const { return kind_; }
  const Number& number() const { return number_; }
  std::string_view text() const { return {line_.data() + position_, length_}; }
  std::string_view line() const { return line_; }
  std::size_t position() const { return position_; }

  /// How many stand right before it, if tabs part cells.
  std::size_t empty_cells() const { return tabs_ > 1 ? tabs_ - 1 : 0; }

  /// Only the lines around them tell what asterisks on a line of their own are.
  bool is_alone() const {
    return std::all_of(text().end(), line_.end(), is_blank) &&
           std::all_of(line_.begin(), text().begin(), is_blank);
  }

 private:
  static constexpr bool is_in_word(char byte) {
    return is_letter(byte) || is_digit(byte) || byte == '_' || (byte & 0x80) != 0;
  }

  /// Of the words, only inf, nan, qnan and snan can.
  bool may_start_number(std::string_view text) const {
    if (text[0] <= '9') {
      return is_digit(text[0]) || is_sign(text[0]) || text[0] == decimal_mark_;
    }
    return text.size() > 2 && ((text[1] | 0x20) == 'n' || (text[0] | 0x20) == 'n');
  }

  /// Not so 1.2.3, 3rd, 5f3a or info. A unit may follow a fraction, as in 1.5ms.
  static bool stands_alone(const Number& number, std::string_view rest) {
    if (rest.empty()) {
      return true;
    }
    if (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1])) {
      return false;
    }
    return !is_in_word(rest[0]) || number.text.find_first_of(".,") != std::string_view::npos;
  }

  static std::size_t word_length(std::string_view text) {
    std::size_t length = 1;
    while (length < text.size() && is_in_word(text[0]) &&
           (is_in_word(text[length]) ||
            (text[length] == '.' && length + 1 < text.size() && is_in_word(text[length + 1])))) {
      ++length;
    }
    return length;
  }

  bool is_in_banner() {
    banner_ = banner_ ? *banner_ : banner_in(line_);
    return text().begin() == banner_->begin() || text().end() == banner_->end();
  }

  std::string_view line_;
  char decimal_mark_;
  std::size_t position_ = 0;
  std::size_t length_ = 0;
  std::size_t tabs_ = 0;
  Kind kind_ = Kind::word;
  Number number_;
  std::optional<std::string_view> banner_;
};

}  // namespace ulpscope
