#include "src/output/bit_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "reference/decimal.h"
#include "reference/rounding.h"

namespace ulpscope {

std::string bit_fields(const Format& format, Bits bits) {
  const int fraction_end = format.padding_bits + format.fraction_bits;
  std::string text;
  for (int position = format.width - 1; position >= 0; --position) {
    text += (bits >> position & 1) != 0 ? '1' : '0';
    const bool ends_field = position == format.width - 1 || position == fraction_end ||
                            position == format.width - 1 - format.exponent_bits ||
                            position == format.padding_bits;
    text += ends_field && position > 0 && !format.is_integer() ? " " : "";
  }
  return text;
}

std::string class_of(const Format& format, Bits bits) {
  const Real value = decode(format, bits);
  if (value.is_nan()) {
    return value.is_signalling() ? "signalling NaN" : "quiet NaN";
  }
  if (format.is_integer()) {
    return "integer";
  }
  if (!value.is_finite_nonzero()) {
    return value.is_zero() ? "zero" : "infinity";
  }
  return value.is_below_normal(format) ? "subnormal" : "normal";
}

std::string meaning_of_fields(const Format& format, Bits bits) {
  const Real value = decode(format, bits);
  if (format.is_integer()) {
    return format.encoding == Encoding::signed_integer
               ? fmt::format("two's complement: the first bit is worth -2^{}", format.width - 1)
               : "unsigned";
  }
  const auto steps = steps_from_zero(format, bits);
  const auto field = static_cast<int>(steps >> format.fraction_bits);
  const auto sign = fmt::format("sign {}, ", value.negative ? '-' : '+');
  if (!value.is_finite() && format.encoding == Encoding::nan_only) {
    return sign + "every other bit 1";
  }
  if (value.is_infinite()) {
    return sign + "exponent all ones, fraction 0";
  }
  if (value.is_nan()) {
    return sign + (value.is_signalling()
                       ? "exponent all ones, fraction not 0 with its first bit clear"
                       : "exponent all ones, first fraction bit set");
  }
  return sign + (field == 0 ? fmt::format("exponent field 0: no leading 1, and the scale 2^{}",
                                          format.min_exponent)
                            : fmt::format("exponent {} - {} = {}, a leading 1 before the fraction",
                                          field, 1 - format.min_exponent, value.exponent));
}

std::string shortest_decimal(const Format& format, Bits bits) {
  const Real value = decode(format, bits);
  if (!value.is_finite_nonzero() || format.is_integer()) {
    return exact_decimal(value);
  }
  constexpr int longest_without_exponent = 16;  // As in Python.
  for (int digits = 1;; ++digits) {
    const Real shorter = *parse_number(with_digits(value, digits));
    const Rounded again = round_to(format, shorter, Rounding::nearest);
    if (compare(decode(format, again.bits), value) == 0 && (again.flags & flag::overflow) == 0) {
      return with_digits(shorter, std::max(digits, longest_without_exponent));
    }
  }
}

std::vector<Fact> readings_of(const Format& format, Bits bits) {
  std::vector<Fact> readings{{"bits", to_hex(format, bits)},
                             {"class", class_of(format, bits)},
                             {"meaning", meaning_of_fields(format, bits)}};
  if (!format.is_integer()) {
    readings.emplace_back("shortest", shortest_decimal(format, bits));
  }
  readings.emplace_back("value", exact_decimal(decode(format, bits)));
  return readings;
}

SpeltRow spelt(const BitRow& row) {
  const auto bits = from_hex(row.bits);
  if (row.format == nullptr || !bits || *bits > low_bits(row.format->width)) {
    return {};
  }
  auto marks = bit_fields(*row.format, *bits ^ from_hex(row.against).value_or(*bits));
  for (char& mark : marks) {
    mark = mark == '1' ? '^' : ' ';
  }
  return {to_decimal(*row.format, *bits), bit_fields(*row.format, *bits), marks};
}

}  // namespace ulpscope
