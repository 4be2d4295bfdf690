#include "src/program/expression/named_numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

#include "reference/decimal.h"
#include "reference/rounding.h"
#include "src/targets/format_names.h"
#include "support/text.h"

namespace ulpscope {
namespace {

void add_limits(std::vector<Constant>& all, const std::string& prefix, const Format& format) {
  const auto limit = [&](const char* name, const Real& value, const char* meaning) {
    all.push_back({prefix + name, hex_float(value), meaning, &format});
  };
  const auto two_to = [](int exponent) { return Real::scaled(false, 1, exponent); };
  limit("MAX", extreme_value(format), "the largest finite value");
  limit("MIN", two_to(format.min_exponent), "the smallest positive normal value");
  limit("TRUE_MIN", two_to(format.min_exponent - format.fraction_bits),
        "the smallest positive value");
  limit("EPSILON", two_to(-format.fraction_bits), "the gap between 1 and the next value");

  // The formulas are those of C17 5.2.4.2.2.
  const auto count = [&](const char* name, double value) {
    all.push_back({prefix + name, std::to_string(static_cast<int>(value))});
  };
  const double digits_in_a_bit = std::log10(2.0);
  count("MANT_DIG", format.precision);
  count("DIG", std::floor(format.fraction_bits * digits_in_a_bit));
  count("DECIMAL_DIG", std::ceil(1 + format.precision * digits_in_a_bit));
  count("MIN_EXP", format.min_exponent + 1);
  count("MAX_EXP", format.max_exponent + 1);
  count("MIN_10_EXP", std::ceil(format.min_exponent * digits_in_a_bit));
  count("MAX_10_EXP", std::floor((format.max_exponent + 1) * digits_in_a_bit));
}

std::vector<Constant> all_constants() {
  constexpr const char* pi = "3.141592653589793238462643383279502884197169399";
  std::vector<Constant> all{{"pi", pi},
                            {"M_PI", pi},
                            {"M_PI_2", "1.570796326794896619231321691639751442098584700"},
                            {"M_PI_4", "0.785398163397448309615660845819875721049292350"},
                            {"M_1_PI", "0.318309886183790671537767526745028724068919291"},
                            {"M_2_PI", "0.636619772367581343075535053490057448137838583"},
                            {"M_2_SQRTPI", "1.128379167095512573896158903121545171688101259"},
                            {"M_E", "2.718281828459045235360287471352662497757247094"},
                            {"M_LN2", "0.693147180559945309417232121458176568075500134"},
                            {"M_LN10", "2.302585092994045684017991454684364207601101489"},
                            {"M_LOG2E", "1.442695040888963407359924681001892137426645954"},
                            {"M_LOG10E", "0.434294481903251827651128918916605082294397006"},
                            {"M_SQRT2", "1.414213562373095048801688724209698078569671875"},
                            {"M_SQRT1_2", "0.707106781186547524400844362104849039284835938"},
                            {"HUGE_VAL", "inf"},
                            {"HUGE_VALF", "inf"},
                            {"FLT_RADIX", "2"},
                            {"INT_MAX", "2147483647"},
                            {"INT_MIN", "-2147483648"},
                            {"UINT_MAX", "4294967295"},
                            {"INT32_MAX", "2147483647"},
                            {"INT32_MIN", "-2147483648"},
                            {"UINT32_MAX", "4294967295"},
                            {"INT64_MAX", "9223372036854775807"},
                            {"INT64_MIN", "-9223372036854775808"},
                            {"UINT64_MAX", "18446744073709551615"}};
  add_limits(all, "FLT16_", f16);
  add_limits(all, "FLT_", f32);
  add_limits(all, "DBL_", f64);
  add_limits(all, "LDBL_", *find_format(own_format_name("long double")));
  add_limits(all, "FLT128_", f128);
  return all;
}

/// Removes `symbol`, and any spaces before it, if `text` starts with them.
bool take_symbol(std::string_view& text, std::string_view symbol) {
  const auto start = std::min(text.find_first_not_of(whitespace), text.size());
  const bool is_there = text.substr(start).starts_with(symbol);
  text.remove_prefix(is_there ? start + symbol.size() : 0);
  return is_there;
}

}  // namespace

const Constant* find_constant(std::string_view name) {
  static const auto all = all_constants();
  const auto found = std::ranges::find(all, name, &Constant::name);
  return found == all.end() ? nullptr : &*found;
}

std::size_t power_sign_length(std::string_view text) {
  auto rest = text;
  return take_symbol(rest, "^") || take_symbol(rest, "**") ? text.size() - rest.size() : 0;
}

std::optional<Power> leading_power(std::string_view text) {
  const bool is_of_two = text.starts_with('2');
  if (!is_of_two && !text.starts_with("10")) {
    return std::nullopt;
  }
  auto rest = text.substr(is_of_two ? 1 : 2);
  if (rest.starts_with('.')) {
    rest.remove_prefix(std::min(rest.find_first_not_of('0', 1), rest.size()));
  }
  const auto sign_length = power_sign_length(rest);
  rest.remove_prefix(sign_length);
  const bool is_bracketed = take_symbol(rest, "(");
  const bool is_negative = !take_symbol(rest, "+") && take_symbol(rest, "-");
  take_symbol(rest, "");
  const auto digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  const bool goes_on = !rest.empty() && (std::isalpha(static_cast<unsigned char>(rest[0])) != 0 ||
                                         rest[0] == '.' || rest[0] == '_');
  if (sign_length == 0 || digits.empty() || goes_on || (is_bracketed && !take_symbol(rest, ")")) ||
      power_sign_length(rest) != 0) {
    return std::nullopt;
  }
  const auto exponent = fmt::format("{}{}", is_negative ? "-" : "", digits);
  return Power{text.size() - rest.size(), (is_of_two ? "2^" : "10^") + exponent,
               (is_of_two ? "0x1p" : "1e") + exponent};
}

std::string as_literal(std::string_view text) {
  const bool is_negated = text.starts_with('-');
  const auto magnitude = text.substr(is_negated || text.starts_with('+') ? 1 : 0);
  std::string literal;
  if (const auto power = leading_power(magnitude); power && power->length == magnitude.size()) {
    literal = power->literal;
  } else if (const Constant* constant = find_constant(magnitude)) {
    literal = constant->literal;
  } else {
    return std::string(text);
  }
  if (is_negated) {
    return literal.starts_with('-') ? literal.substr(1) : "-" + literal;
  }
  return literal;
}

BareDigits reading_of_digits(std::string_view word) {
  constexpr std::size_t fewest_bits = 16;
  if (word.size() < fewest_bits || word.find_first_not_of("01") != word.npos) {
    return BareDigits::decimal;
  }
  // Nobody starts a decimal with a zero, but 1000000000000000 is a decimal that people do type.
  if (word.front() == '0') {
    return BareDigits::bits;
  }
  return word.size() == 32 || word.size() == 64 ? BareDigits::ambiguous : BareDigits::decimal;
}

}  // namespace ulpscope
