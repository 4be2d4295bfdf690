#include "src/program/ir/literals.h"

#include <algorithm>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "support/error.h"

namespace ulpscope::ir {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// From LLVM 23: all the digits of an encoding follow "f0x".
std::optional<Bits> encoding_in(const Format& format, std::string_view digits) {
  return std::ssize(digits) == format.width / 4 ? from_hex(digits) : std::nullopt;
}

/// Before LLVM 23, a float is written as the double of equal value, and a letter after "0x" marks
/// the encoding of another format.
std::optional<Bits> old_encoding_in(const Format& format, std::string_view digits) {
  if (format == f32 || format == f64) {
    const auto wide = digits.size() <= 16 ? from_hex(digits) : std::nullopt;
    const Bits bits = encode(format, decode(f64, wide.value_or(0)));
    return wide == encode(f64, decode(format, bits)) ? std::optional(bits) : std::nullopt;
  }
  const std::map<const Format*, char> letters{{&f16, 'H'}, {&bf16, 'R'}, {&f80, 'K'}, {&f128, 'L'}};
  if (!digits.starts_with(letters.at(&format))) {
    return std::nullopt;
  }
  const auto bits = encoding_in(format, digits.substr(1));
  return bits && format == f128 ? *bits << 64 | *bits >> 64 : bits;
}

/// From LLVM 23: inf, qnan, nan(0x1) or snan(0x1). A payload does not include the quiet bit.
std::optional<Real> special_value_in(const Format& format, std::string_view name, Tokens& tokens) {
  if (name == "inf" || name == "qnan") {
    return name == "inf" ? Real::infinity() : Real::nan();
  }
  if ((name != "nan" && name != "snan") || !tokens.accept("(")) {
    return std::nullopt;
  }
  const auto payload = from_hex(tokens.next());
  if (!payload || *payload >= bit(format.fraction_bits - 1) || !tokens.accept(")")) {
    return std::nullopt;
  }
  const Real nan{*payload << (128 - format.fraction_bits), 0, Real::Class::nan};
  return name == "nan" ? nan.quieted() : nan;
}

std::optional<Bits> float_in(const Format& format, std::string_view text, Tokens& tokens) {
  if (text.starts_with("f0x")) {
    return encoding_in(format, text.substr(3));
  }
  if (text.starts_with("0x")) {
    return old_encoding_in(format, text.substr(2));
  }
  const bool negative = text.starts_with('-');
  const bool has_sign = negative || text.starts_with('+');
  const auto magnitude = text.substr(has_sign ? 1 : 0);
  std::optional<Real> value;
  if (magnitude.find_first_not_of("0123456789.e+-") == std::string_view::npos) {
    value = parse_number(text);
  } else if (has_sign) {
    value = special_value_in(format, magnitude, tokens);
  }
  return value ? std::optional(encode(format, value->with_sign(negative))) : std::nullopt;
}

}  // namespace

Bits integer_literal(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || !std::ranges::all_of(digits, is_digit)) {
    throw Error("the constant {}", text);
  }
  Bits value = 0;
  for (const char digit : digits) {
    value = value * 10 + (digit - '0');
  }
  return negative ? -value : value;
}

Bits float_literal(const Format& format, std::string_view text, Tokens& tokens) {
  if (const auto bits = float_in(format, text, tokens)) {
    return *bits;
  }
  throw Error("the constant {}", text);
}

std::vector<std::uint8_t> string_literal(std::string_view token) {
  std::vector<std::uint8_t> bytes;
  for (std::size_t index = 2; index + 1 < token.size(); ++index) {
    if (token[index] != '\\') {
      bytes.push_back(token[index]);
    } else if (token[index + 1] == '\\') {
      bytes.push_back(token[++index]);
    } else if (const auto code = from_hex(token.substr(index + 1, 2))) {
      bytes.push_back(static_cast<std::uint8_t>(*code));
      index += 2;
    } else {
      throw Error("an escape in a string");
    }
  }
  return bytes;
}

}  // namespace ulpscope::ir
