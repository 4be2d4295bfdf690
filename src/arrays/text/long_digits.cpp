#include "src/arrays/text/long_digits.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "reference/decimal.h"
#include "reference/rounding.h"

namespace ulpscope {
namespace {

constexpr int highest_power = 360;

/// To 128 bits.
const Real& power_of_ten(int exponent) {
  static const auto powers = [] {
    std::vector<Real> all;
    for (int power = -highest_power; power <= highest_power; ++power) {
      all.push_back(parse_number(fmt::format("1e{}", power)).value_or(Real{}));
    }
    return all;
  }();
  return powers[exponent + highest_power];
}

/// A quick proof that the value is within half a unit of the last digit. False proves nothing.
bool is_surely_nearest(const Number& number) {
  // With 28 digits the two are under 2^41 units apart, so their low 64 bits give the difference to
  // 16 more places, and the product's 117 bits reach that far.
  constexpr int most_digits = 28;
  constexpr int places = 16;
  if (number.digits > most_digits || !std::isnormal(number.value)) {
    return false;
  }
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(number.value));
  const auto significand = static_cast<std::uint64_t>((bits & low_bits(52)) | bit(52));
  const int exponent = static_cast<int>(bits >> 52) - 1075;
  const Real& power = power_of_ten(-number.last_place);
  const Bits product = significand * (power.significand >> 64) +
                       (significand * (power.significand & low_bits(64)) >> 64);
  const int fraction_bits = 63 - exponent - power.exponent;
  const auto difference =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(product >> (fraction_bits - places)) -
                                (number.low_digits << places));
  return std::abs(difference) <= (1 << (places - 1)) + 1;
}

bool is_binary64_in_hex(const Number& number) {
  // 0x1.fffffffffffffp0 is the longest that always is.
  const auto digits = number.text.substr(number.text.find_first_of("xX") + 1);
  const std::size_t longest = digits.starts_with("1.") ? 15 : 13;
  return (std::min(digits.find_first_of("pP"), digits.size()) <= longest &&
          std::isnormal(number.value)) ||
         compare(exact_value(number), from_double(number.value)) == 0;
}

}  // namespace

std::string bare_digits(std::string_view text) {
  std::string digits;
  for (const char byte : text.substr(is_sign(text[0]) ? 1 : 0)) {
    if (is_letter(byte) || is_sign(byte)) {
      break;
    }
    if (is_digit(byte) && (byte != '0' || !digits.empty())) {
      digits += byte;
    }
  }
  return digits.erase(digits.find_last_not_of('0') + 1);
}

bool is_printed_from_binary64(const Number& number) {
  if (!number.is_in_range) {
    return false;
  }
  if (number.digits == Printing::exact && number.last_place == INT_MIN) {
    return is_binary64_in_hex(number);
  }
  if (is_surely_nearest(number)) {
    return true;
  }
  // Some libraries print zeros after the 17th digit.
  const auto digits = bare_digits(number.text);
  if (std::ssize(digits) <= binary64_digits && !number.is_long_integer()) {
    return true;
  }
  const int precision = number.is_long_integer() ? number.digits : static_cast<int>(digits.size());
  std::string printed(static_cast<std::size_t>(precision) + 8, ' ');
  std::to_chars(printed.data(), printed.data() + printed.size(), number.value,
                std::chars_format::scientific, precision - 1);
  return bare_digits(printed) == digits;
}

}  // namespace ulpscope
