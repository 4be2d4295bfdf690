#include "tests/reference/rational_oracle.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <map>

namespace ulpscope::test {
namespace {

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int_backend<>, mp::et_off>;
using Rational = mp::number<mp::cpp_rational_backend, mp::et_off>;

struct Value {
  enum Class : std::uint8_t { number, infinite, quiet, signalling };

  Class category = number;
  bool negative = false;
  Rational magnitude{};
  Flags flags = 0;
  bool cancelled = false;  // A zero whose sign depends on the direction (6.3).

  bool is_nan() const { return category >= quiet; }
  bool is_zero() const { return category == number && magnitude == 0; }
  bool is_infinite() const { return category == infinite; }
  Rational with_sign() const { return negative ? -magnitude : magnitude; }
};

const Value invalid{Value::quiet, false, 0, flag::invalid};

Integer two_to(int power) { return Integer(1) << power; }

Rational scaled(const Integer& whole, int power) {
  return power >= 0 ? Rational(whole << power) : Rational(whole, two_to(-power));
}

int bias_of(const Format& format) { return (1 << (format.exponent_bits - 1)) - 1; }
int stored_bits(const Format& format) {
  return format.fraction_bits + (format.explicit_leading_bit ? 1 : 0);
}

Value unpack(const Format& format, Bits bits) {
  const int fraction_bits = format.fraction_bits;
  if (format.exponent_bits == 0) {
    const Integer whole(static_cast<std::uint64_t>(bits));
    const bool negative = bits >> fraction_bits != 0;
    return {Value::number, negative, negative ? two_to(fraction_bits + 1) - whole : whole};
  }
  bits >>= format.padding_bits;
  const Bits fraction = bits % bit(fraction_bits);
  const int top_field = (1 << format.exponent_bits) - 1;
  const int field = static_cast<int>(bits >> stored_bits(format)) & top_field;
  const bool negative = bits >> (stored_bits(format) + format.exponent_bits) != 0;
  if (field == top_field && format.encoding == Encoding::ieee) {
    const auto nan = fraction >= bit(fraction_bits - 1) ? Value::quiet : Value::signalling;
    return {fraction == 0 ? Value::infinite : nan, negative};
  }
  if (field == top_field && format.encoding == Encoding::nan_only &&
      fraction + 1 == bit(fraction_bits)) {
    return {Value::quiet, negative};
  }
  return {Value::number, negative,
          scaled(Integer(fraction + (field == 0 ? 0 : bit(fraction_bits))),
                 std::max(field, 1) - bias_of(format) - fraction_bits)};
}

/// A magnitude in some unit: a whole number, and how the rest compares with a half.
struct Split {
  Integer whole;
  bool inexact;
  int against_half;

  Split(const Rational& magnitude, int unit_power) {
    const Integer divisor = denominator(magnitude) << std::max(unit_power, 0);
    Integer rest;
    divide_qr(numerator(magnitude) << std::max(-unit_power, 0), divisor, whole, rest);
    inexact = rest != 0;
    against_half = (rest << 1).compare(divisor);
  }

  Integer rounded(Rounding rounding, bool negative) const {
    const bool grows = (rounding == Rounding::nearest &&
                        (against_half > 0 || (against_half == 0 && bit_test(whole, 0)))) ||
                       (rounding == Rounding::away && against_half >= 0) ||
                       (rounding == (negative ? Rounding::down : Rounding::up) && inexact);
    return grows ? whole + 1 : whole;
  }
};

int binade_of(const Rational& magnitude) {
  const int guess =
      static_cast<int>(msb(numerator(magnitude))) - static_cast<int>(msb(denominator(magnitude)));
  return Split(magnitude, guess).whole == 0 ? guess - 1 : guess;
}

OracleAnswer to_integer(const Format& format, const Value& value, Rounding rounding) {
  if (value.is_nan()) {
    return {0, flag::invalid};
  }
  const bool is_signed = format.encoding == Encoding::signed_integer;
  const Integer highest = two_to(format.fraction_bits) - 1;
  const Integer lowest = is_signed ? -two_to(format.fraction_bits) : Integer(0);
  const Split split(value.is_infinite() ? scaled(1, 100) : value.magnitude, 0);
  const Integer whole = split.rounded(rounding, value.negative) * (value.negative ? -1 : 1);
  const Integer held = std::clamp(whole, lowest, highest);
  const Flags flags = held != whole ? flag::invalid : split.inexact ? flag::inexact : Flags{};
  return {(held < 0 ? held + two_to(format.fraction_bits + 1) : held).convert_to<std::uint64_t>(),
          static_cast<Flags>(flags | value.flags)};
}

/// Rounds one value to a floating-point format, in any direction.
class Packer {
 public:
  Packer(const Format& format, const Value& value)
      : format_(format),
        value_(value),
        leading_(bit(format.fraction_bits)),
        least_(1 - bias_of(format)),
        top_field_((1 << format.exponent_bits) - 1),
        binade_(value.magnitude == 0 ? least_ : binade_of(value.magnitude)),
        unbounded_(value.magnitude, binade_ - format.fraction_bits),
        bounded_(binade_ >= least_ ? unbounded_
                                   : Split(value.magnitude, least_ - format.fraction_bits)) {}

  OracleAnswer pack(Rounding rounding) const {
    if (value_.is_nan()) {
      return format_.encoding == Encoding::finite
                 ? OracleAnswer{largest(false), static_cast<Flags>(value_.flags | flag::invalid)}
                 : OracleAnswer{0, value_.flags, true};
    }
    const bool negative = value_.cancelled ? rounding == Rounding::down : value_.negative;
    if (value_.is_infinite()) {
      return beyond_largest(negative, value_.flags);
    }
    auto significand = bounded_.rounded(rounding, negative).convert_to<Bits>();
    int field = std::max(binade_, least_) + bias_of(format_);
    if (significand == 2 * leading_) {
      significand = leading_;
      ++field;
    }
    if (std::pair(field, significand) > largest_fields()) {
      constexpr Flags flags = flag::overflow | flag::inexact;
      const bool outward =
          rounding == Rounding::nearest || rounding == (negative ? Rounding::down : Rounding::up);
      return outward ? beyond_largest(negative, flags) : OracleAnswer{largest(negative), flags};
    }
    Flags flags = value_.flags;
    if (bounded_.inexact) {
      const bool carries = unbounded_.rounded(rounding, negative) == Integer(2 * leading_);
      flags |= flag::inexact | (binade_ + (carries ? 1 : 0) < least_ ? flag::underflow : 0);
    }
    return {assemble(negative, significand < leading_ ? 0 : field, significand), flags};
  }

 private:
  Bits assemble(bool negative, int field, Bits significand) const {
    const Bits head = (negative ? bit(format_.exponent_bits) : 0) + static_cast<Bits>(field);
    const int stored = stored_bits(format_);
    return ((head << stored) + significand % bit(stored)) << format_.padding_bits;
  }

  std::pair<int, Bits> largest_fields() const {
    return {top_field_ - (format_.encoding == Encoding::ieee ? 1 : 0),
            2 * leading_ - (format_.encoding == Encoding::nan_only ? 2 : 1)};
  }

  Bits largest(bool negative) const {
    return assemble(negative, largest_fields().first, largest_fields().second);
  }

  OracleAnswer beyond_largest(bool negative, Flags flags) const {
    return {format_.encoding == Encoding::ieee ? assemble(negative, top_field_, leading_)
                                               : largest(negative),
            flags, format_.encoding == Encoding::nan_only};
  }

  const Format& format_;
  const Value& value_;
  Bits leading_;
  int least_;
  int top_field_;
  int binade_;
  Split unbounded_;
  Split bounded_;
};

Value negated(Value value) {
  value.negative = !value.negative;
  return value;
}

Value sum(const Value& a, const Value& b) {
  if (a.is_nan()) {
    return a;
  }
  if (a.is_infinite() || b.is_infinite()) {
    const bool opposed = a.category == b.category && a.negative != b.negative;
    return opposed ? invalid : a.is_infinite() ? a : b;
  }
  const Rational total = a.with_sign() + b.with_sign();
  return {Value::number, total == 0 ? a.negative : total < 0, abs(total), 0,
          total == 0 && a.negative != b.negative};
}

Value product(const Value& a, const Value& b) {
  const bool negative = a.negative != b.negative;
  if (a.is_infinite() || b.is_infinite()) {
    return a.is_zero() || b.is_zero() ? invalid : Value{Value::infinite, negative};
  }
  return {Value::number, negative, a.magnitude * b.magnitude};
}

Value quotient(const Value& a, const Value& b) {
  const bool negative = a.negative != b.negative;
  if ((a.is_zero() && b.is_zero()) || (a.is_infinite() && b.is_infinite())) {
    return invalid;
  }
  if (a.is_infinite() || b.is_zero()) {
    return {Value::infinite, negative, 0, a.is_infinite() ? Flags{} : flag::divide_by_zero};
  }
  return {Value::number, negative, b.is_infinite() ? Rational(0) : a.magnitude / b.magnitude};
}

/// An irrational root is stood in for by a fraction that no rounding boundary separates from it.
Value root(const Value& a) {
  if (a.is_zero() || a.negative || a.is_infinite()) {
    return a.negative && !a.is_zero() ? invalid : a;
  }
  const int unit = binade_of(a.magnitude) / 2 - 120;
  const Integer square = Split(a.magnitude, 2 * unit).whole;
  Integer whole = two_to(122);
  for (Integer next = whole >> 1; next < whole; next = (whole + square / whole) >> 1) {
    whole = next;
  }
  return {Value::number, false, scaled(2 * whole + (whole * whole == square ? 0 : 1), unit - 1)};
}

Value remainder(const Value& a, const Value& b, Rounding of_quotient) {
  if (a.is_infinite() || b.is_zero() || b.is_infinite()) {
    return a.is_infinite() || b.is_zero() ? invalid : a;
  }
  const Integer times = Split(a.magnitude / b.magnitude, 0).rounded(of_quotient, false);
  const Rational rest = a.magnitude - b.magnitude * Rational(times);
  return {Value::number, a.negative != (rest < 0), abs(rest)};
}

Value integral(Value a, Rounding rounding, bool signals_inexact) {
  const Split split(a.magnitude, 0);
  a.magnitude = Rational(split.rounded(rounding, a.negative));
  a.flags = signals_inexact && split.inexact ? flag::inexact : Flags{};
  return a;
}

int order(const Value& a, const Value& b) {
  const auto side = [](const Value& x) { return !x.is_infinite() ? 0 : x.negative ? -1 : 1; };
  return side(a) != side(b) ? side(a) - side(b) : a.with_sign().compare(b.with_sign());
}

Value compared(const std::string& name, const Value& a, const Value& b, Flags flags) {
  if (a.is_nan() || b.is_nan()) {
    const bool is_quiet = name == "equal" || name == "not_equal";
    return {Value::number, false, name == "not_equal" ? 1 : 0, is_quiet ? flags : flag::invalid};
  }
  const int sign = order(a, b);
  const bool holds = sign == 0
                         ? name.ends_with("equal") && name != "not_equal"
                         : name == "not_equal" || name.starts_with(sign < 0 ? "less" : "greater");
  return {Value::number, false, holds ? 1 : 0};
}

Value selected(bool least, const Value& a, const Value& b, Flags flags) {
  const int sign = order(a, b);
  const bool a_is_lower = sign == 0 ? a.negative : sign < 0;
  Value chosen = b.is_nan() || (!a.is_nan() && a_is_lower == least) ? a : b;
  chosen.flags = flags;
  return chosen;
}

Value exact_result(const Operation& operation, const std::vector<Value>& x, Rounding rounding) {
  const auto& name = operation.name;
  const Flags signalled =
      std::ranges::count(x, Value::signalling, &Value::category) != 0 ? flag::invalid : Flags{};
  if (operation.family == Family::sign) {
    const bool negative = name == "neg" ? !x[0].negative : name == "copysign" && x[1].negative;
    return {x[0].category, negative, x[0].magnitude};
  }
  if (operation.family == Family::comparison) {
    return compared(name, x[0], x[1], signalled);
  }
  if (operation.family == Family::selection) {
    return selected(name == "fmin", x[0], x[1], signalled);
  }
  if (std::ranges::any_of(x, &Value::is_nan)) {
    return {Value::quiet, false, 0, signalled};
  }
  if (operation.family == Family::conversion) {
    const bool truncates = name.starts_with("to_") && operation.result->exponent_bits == 0;
    return truncates ? integral(x[0], Rounding::zero, false) : x[0];
  }
  if (operation.family == Family::integral) {
    static const std::map<std::string, Rounding> fixed{{"floor", Rounding::down},
                                                       {"ceil", Rounding::up},
                                                       {"trunc", Rounding::zero},
                                                       {"round", Rounding::away}};
    return integral(x[0], fixed.contains(name) ? fixed.at(name) : rounding, name == "rint");
  }
  using Values = const std::vector<Value>&;
  static const std::map<std::string, Value (*)(Values)> arithmetic{
      {"add", [](Values v) { return sum(v[0], v[1]); }},
      {"sub", [](Values v) { return sum(v[0], negated(v[1])); }},
      {"mul", [](Values v) { return product(v[0], v[1]); }},
      {"div", [](Values v) { return quotient(v[0], v[1]); }},
      {"sqrt", [](Values v) { return root(v[0]); }},
      {"fma", [](Values v) { return sum(product(v[0], v[1]), v[2]); }},
      {"rcp", [](Values v) { return quotient({Value::number, false, 1}, v[0]); }},
      {"remainder", [](Values v) { return remainder(v[0], v[1], Rounding::nearest); }},
      {"fmod", [](Values v) { return remainder(v[0], v[1], Rounding::zero); }}};
  return arithmetic.at(name)(x);
}

}  // namespace

std::vector<OracleAnswer> rational_answers(const Subject& subject, std::span<const Bits> operands) {
  std::vector<Value> values;
  for (const Bits operand : operands) {
    values.push_back(unpack(*subject.format, operand));
  }
  const Operation& operation = *subject.operation;
  const Format& format = subject.result_format();
  const Value exact = exact_result(operation, values, Rounding::nearest);
  std::vector<OracleAnswer> answers;
  if (format.exponent_bits == 0) {
    for (const Rounding rounding : required_roundings) {
      answers.push_back(to_integer(format, exact, rounding));
    }
    return answers;
  }
  const Packer packer(format, exact);
  for (const Rounding rounding : required_roundings) {
    answers.push_back(operation.name == "rint" || operation.name == "nearbyint"
                          ? Packer(format, exact_result(operation, values, rounding)).pack(rounding)
                          : packer.pack(rounding));
  }
  return answers;
}

}  // namespace ulpscope::test
