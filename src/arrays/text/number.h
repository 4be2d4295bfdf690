#pragma once

#include <string_view>
#include <vector>

#include "reference/real.h"
#include "src/arrays/array.h"

namespace ulpscope {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
constexpr bool is_sign(char byte) { return byte == '+' || byte == '-'; }
/// DOS ends a file with 0x1a.
constexpr bool is_blank(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r') || byte == '\x1a';
}

/// So many digits tell all values of the format apart.
inline constexpr int binary64_digits = 17;
inline constexpr int binary128_digits = 36;

struct Number {
  std::string_view text;
  double value = 0;
  std::uint64_t low_digits = 0;  // All its digits as one whole number, modulo 2^64.
  int digits = 0;                // Significant ones; none in a zero, an infinity or a NaN.
  int last_place = INT_MAX;
  bool is_integer = false;  // It has neither a decimal mark nor an exponent.
  bool is_in_range = true;  // Of binary64.

  /// Whether it is a 64-bit integer that binary64 may not hold.
  bool is_long_integer() const {
    return is_integer && digits > 15 && digits <= 20 && (value >= 0x1p53 || value <= -0x1p53);
  }
};

/// Reads the number that `text` starts with, as C, C++, Fortran, Python or MSVC print one. Where
/// Fortran's fields touch, it stops at the end of the first.
bool scan_number(std::string_view text, char decimal_mark, Number& number);

/// With all its digits.
Real exact_value(const Number& number);

/// The values of a text as they are stored: in binary64, or in the stated format if that is wider.
class Cells {
 public:
  explicit Cells(const Format* stated);

  const Format& format() const { return *stored_; }
  std::size_t size() const { return words_.size() / words_each_; }
  std::size_t cell_bytes() const { return words_each_ * sizeof(std::uint64_t); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(words_.data()); }

  void clear() { words_.clear(); }
  void reserve(std::size_t cells) { words_.reserve(cells * words_each_); }

  /// Adds a NaN and returns false if the format has no place for the number.
  bool add(const Number& number, Printing& printing) {
    printing.digits = std::max(printing.digits, number.digits);
    printing.last_place = std::min(printing.last_place, number.last_place);
    if (number.digits > binary64_digits && counts_digits_) {
      note_excess_digits(number, printing);
    }
    const auto bits = std::bit_cast<std::uint64_t>(number.value);
    if (!number.is_in_range || number.is_long_integer() || (bits & tie_mask_) == tie_ ||
        *stored_ != f64) {
      return add_with_care(number, printing);
    }
    words_.push_back(bits);
    return true;
  }
  void add_bits(Bits bits);
  void add_nan();

  /// Turns rows of `width` cells into columns.
  void transpose(std::size_t width);

 private:
  bool add_with_care(const Number& number, Printing& printing);
  static void note_excess_digits(const Number& number, Printing& printing);

  const Format* stated_;
  const Format* stored_;
  std::size_t words_each_;
  bool counts_digits_;  // Not where the stated format rounds them away.
  // A binary64 value with these low bits may lie halfway between two of the stated format.
  std::uint64_t tie_mask_ = 0;
  std::uint64_t tie_ = 1;
  std::vector<std::uint64_t> words_;
};

}  // namespace ulpscope
