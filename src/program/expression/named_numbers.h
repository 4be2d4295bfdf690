#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reference/format.h"

// The ways of writing a number that C's literals lack: constants, powers and bare bits.
namespace ulpscope {

struct Constant {
  std::string name;
  std::string literal;  // As C reads it.
  std::string meaning{};
  const Format* format = nullptr;  // Of a limit in float.h.
};

/// pi, or a constant of float.h, limits.h or math.h in its own letter case. Null for another name.
const Constant* find_constant(std::string_view name);

/// A whole power of 2 or 10, which counts as one number.
struct Power {
  std::size_t length;   // As it was typed, such as "2.0**(-24)".
  std::string text;     // "2^-24"
  std::string literal;  // "0x1p-24"
};

/// The power that `text` starts with, unless its exponent is itself raised to a power.
std::optional<Power> leading_power(std::string_view text);

/// The length of the ^ or ** that `text` starts with, and of any spaces before it. Else 0.
std::size_t power_sign_length(std::string_view text);

/// A constant or a power, with any sign, as a literal of C. Any other text stays as it is.
std::string as_literal(std::string_view text);

/// How to read a word of nothing but 0s and 1s.
enum class BareDigits : std::uint8_t { decimal, bits, ambiguous };
BareDigits reading_of_digits(std::string_view word);

}  // namespace ulpscope
