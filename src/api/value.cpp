#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <ostream>
#include <stdexcept>

#include "src/api/bridge.h"
#include "src/api/default_state.h"

namespace ulpscope::v1 {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Number>
constexpr Format native_format = [] {
  switch (std::numeric_limits<Number>::digits) {
    case 24:
      return Format::f32;
    case 53:
      return Format::f64;
    case 64:
      return Format::f80;
    default:
      return Format::f128;
  }
}();

template <class Number>
Value from_native(const Number& number) {
  Bits bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  // An f80 leaves six bytes of its storage undefined.
  return Value::from_bits(native_format<Number>, bits & low_bits(native_format<Number>.width()));
}

template <class Number>
Number to_native(const Value& value) {
  const Bits bits = value.to(native_format<Number>).bits();
  Number number;
  std::memcpy(&number, &bits, sizeof number);
  return number;
}

Value next(const Value& value, bool downward) {
  const auto& row = row_of(value.format());
  const bool negative = value.is_zero() ? downward : value.is_negative();
  const Bits steps = steps_from_zero(row, value.bits());
  const Bits last = row.max_steps + (value.format().has_nan() ? 1 : 0);
  return value.is_nan()
             ? value
             : Value::from_bits(
                   value.format(),
                   from_steps(row, negative,
                              negative == downward ? std::min(steps + 1, last) : steps - 1));
}

}  // namespace

ulpscope::Rounding mode_of(Rounding rounding) {
  using Mode = ulpscope::Rounding;
  constexpr std::array modes{Mode::nearest, Mode::zero, Mode::up, Mode::down, Mode::away};
  return modes.at(static_cast<std::size_t>(rounding));
}

Value value_of(Format format, const Rounded& rounded) {
  if (!rounded.representable) {
    throw std::domain_error("ulpscope: the result is NaN, and " + std::string(format.name()) +
                            " has none");
  }
  return Value::from_bits(format, rounded.bits);
}

Value::Value(float number) : Value(from_native(number)) {}
Value::Value(double number) : Value(from_native(number)) {}
Value::Value(long double number) : Value(from_native(number)) {}

Value Value::from_bits(Format format, Bits bits) {
  const auto& row = row_of(format);
  if (bits != from_steps(row, (bits & row.sign_mask()) != 0, steps_from_zero(row, bits))) {
    auto digits = to_hex(f128, bits).substr(2);
    digits.erase(0, digits.find_first_not_of('0'));
    throw std::invalid_argument("ulpscope: 0x" + digits + " is no encoding of " +
                                std::string(format.name()));
  }
  return {format, bits};
}

Value Value::parse(Format format, std::string_view text, Rounding rounding) {
  const DefaultState scope;
  const auto number = parse_number(text);
  if (!number) {
    throw std::invalid_argument("ulpscope: '" + std::string(text) + "' is not a number");
  }
  return value_of(format, round_to(row_of(format), *number, mode_of(rounding)));
}

bool Value::is_nan() const { return real_of(*this).is_nan(); }
bool Value::is_infinite() const { return real_of(*this).is_infinite(); }
bool Value::is_zero() const { return real_of(*this).is_zero(); }
bool Value::is_subnormal() const { return real_of(*this).is_below_normal(row_of(format_)); }
bool Value::is_negative() const { return real_of(*this).negative; }

Value Value::to(Format format, Rounding rounding) const {
  if (format == format_) {
    return *this;
  }
  const DefaultState scope;
  return value_of(format, round_to(row_of(format), real_of(*this).quieted(), mode_of(rounding)));
}

float Value::to_float() const { return to_native<float>(*this); }
double Value::to_double() const { return to_native<double>(*this); }
long double Value::to_long_double() const { return to_native<long double>(*this); }

std::string Value::to_string() const {
  const DefaultState scope;
  const auto& row = row_of(format_);
  return std::string(row.name) + " " + to_hex(row, bits_) + " (" + to_decimal(row, bits_) + ")";
}

Value Value::next_up() const { return next(*this, false); }
Value Value::next_down() const { return next(*this, true); }

std::ostream& operator<<(std::ostream& stream, const Value& value) {
  return stream << value.to_string();
}

}  // namespace ulpscope::v1
