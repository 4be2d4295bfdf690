// Floating-point formats, correctly rounded results and ULP measures. Needs C++17.
//
// No result depends on the caller's compiler flags, rounding mode, flush-to-zero setting, locale or
// MPFR exponent range, and no call changes any of them or raises an exception flag. Everything may
// be used from several threads at once. A bad argument throws std::invalid_argument.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope::v1 {

/// An encoding in any format, in the low bits.
using Bits = __uint128_t;

/// IEEE 754-2019, 4.3. `nearest` takes ties to even, and `away` takes them away from zero.
enum class Rounding : std::uint8_t { nearest, zero, up, down, away };

class Value;

class Format {
 public:
  static const Format f16, bf16, tf32, f32, f64, f80, f128, e4m3, e5m2, e2m3, e3m2, e2m1;

  static Format named(std::string_view name);
  static std::vector<Format> all();

  constexpr std::string_view name() const { return name_; }
  /// Bits in an encoding. A tf32 lies in the upper 19 of 32.
  int width() const;
  /// Significant bits, the leading one included.
  int precision() const;
  /// Normal numbers lie from 2^min_exponent up to below 2^(max_exponent + 1).
  int min_exponent() const;
  int max_exponent() const;
  bool has_infinity() const;
  bool has_nan() const;

  Value largest() const;
  Value smallest_normal() const;
  Value smallest_subnormal() const;

  friend constexpr bool operator==(Format a, Format b) { return a.name_ == b.name_; }
  friend constexpr bool operator!=(Format a, Format b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& stream, Format format);

 private:
  constexpr explicit Format(std::string_view name) : name_(name) {}

  std::string_view name_;
};

inline constexpr Format Format::f16{"f16"};
inline constexpr Format Format::bf16{"bf16"};
inline constexpr Format Format::tf32{"tf32"};
inline constexpr Format Format::f32{"f32"};
inline constexpr Format Format::f64{"f64"};
inline constexpr Format Format::f80{"f80"};
inline constexpr Format Format::f128{"f128"};
inline constexpr Format Format::e4m3{"e4m3"};
inline constexpr Format Format::e5m2{"e5m2"};
inline constexpr Format Format::e2m3{"e2m3"};
inline constexpr Format Format::e3m2{"e3m2"};
inline constexpr Format Format::e2m1{"e2m1"};

/// A bit pattern together with its format.
class Value {
 public:
  Value(float number);
  Value(double number);
  Value(long double number);
  /// An integer or a 16-bit float would be converted unseen, and measured in the wrong ULPs.
  template <class Other>
  Value(Other) = delete;

  /// Throws unless `bits` is an encoding of the format, with no other bit set.
  static Value from_bits(Format format, Bits bits);
  /// A decimal or hex float as in C, "inf" or "nan", rounded once.
  static Value parse(Format format, std::string_view text, Rounding rounding = Rounding::nearest);

  Format format() const { return format_; }
  Bits bits() const { return bits_; }

  bool is_nan() const;
  bool is_infinite() const;
  bool is_zero() const;
  bool is_subnormal() const;
  /// The sign bit, of a zero or a NaN too.
  bool is_negative() const;

  /// Correctly rounded. Where the format has no infinity, NaN stands in for it, or failing that the
  /// largest value. A NaN for a format that has none throws std::domain_error.
  Value to(Format format, Rounding rounding = Rounding::nearest) const;
  float to_float() const;
  double to_double() const;
  long double to_long_double() const;
  /// Such as "f32 0x3dcccccd (0.1)".
  std::string to_string() const;

  /// IEEE 754-2019, 5.3.1.
  Value next_up() const;
  Value next_down() const;

  /// The same format and the same bits: the zeros differ, and a NaN equals itself.
  friend bool operator==(const Value& a, const Value& b) {
    return a.format_ == b.format_ && a.bits_ == b.bits_;
  }
  friend bool operator!=(const Value& a, const Value& b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& stream, const Value& value);

 private:
  Value(Format format, Bits bits) : format_(format), bits_(bits) {}

  Format format_;
  Bits bits_;
};

/// `Value::from_bits` for each unsigned integer of a range.
template <class Range>
std::vector<Value> values_from_bits(Format format, const Range& patterns) {
  std::vector<Value> values;
  for (const auto& pattern : patterns) {
    values.push_back(Value::from_bits(format, Bits{pattern}));
  }
  return values;
}

/// The names that `Reference` takes, which are C's without a suffix: "add", "fma", "exp", ...
std::vector<std::string> operation_names();

/// An operation's exact result, from MPFR. The operands share one format, which is the result's.
class Reference {
 public:
  /// Throws std::domain_error if the result is NaN and the format has none.
  Reference(std::string_view operation, const std::vector<Value>& operands,
            Rounding rounding = Rounding::nearest);

  Value rounded() const;
  /// Such as "exp(1)", or "div(1, 3) rounded up".
  std::string to_string() const;

  friend double ulp_error(const Value& got, const Reference& reference);
  friend std::ostream& operator<<(std::ostream& stream, const Reference& reference);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Short for `Reference(operation, operands, rounding).rounded()`.
Value correctly_rounded(std::string_view operation, const std::vector<Value>& operands,
                        Rounding rounding = Rounding::nearest);

/// What `ulp_distance` gives where a NaN or an infinity meets anything but its like.
inline constexpr std::uint64_t class_change = ~std::uint64_t{0};

/// Whole steps between two values of one format. The zeros are no steps apart, nor are two NaNs.
/// In f80 and f128 the count stops at `class_change - 1`.
std::uint64_t ulp_distance(const Value& a, const Value& b);

/// |got - exact| / ulp(exact), where the ulp belongs to the exact value's binade and is never below
/// the smallest subnormal. It is infinite where `got` and the rounded result are a `class_change`.
double ulp_error(const Value& got, const Reference& reference);

}  // namespace ulpscope::v1

// Not an inline namespace: the sources behind this header have a Format and a Rounding of their
// own, and must be able to name both.
namespace ulpscope {
using namespace v1;
}
