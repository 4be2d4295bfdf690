#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/rounding.h"

namespace ulpscope {

/// One of the catalogue, or a toy: eXmY in IEEE 754's layout, iN or uN. Null for any other name.
const Format* find_any_format(const std::string& name);

/// The same, but throws.
const Format& any_format_named(const std::string& name);

/// A value as the user typed it: a number, or a bit pattern that awaits a format.
struct TypedValue {
  std::string text;
  Real number{};
  std::optional<Bits> pattern{};
  int pattern_width = 0;
  /// What its spelling makes it: f32 for 0.1f, f64 for DBL_MAX, and a pattern's by its fields.
  const Format* own_format = nullptr;
  std::optional<Real> as_typed{};  // Of 0.1f, the number before the suffix rounded it.

  /// The formats that a pattern of its width may be meant for, the likeliest first.
  std::vector<const Format*> likely_formats() const;
};

/// A number with C's suffix for float, which rounds it to binary32.
TypedValue single_value(std::string text, const Real& number);

/// Reads a decimal, a hex float, 2^N, 10^N, inf, nan, a constant such as FLT_MAX, or a pattern in
/// hex (0x) or binary (0b).
std::optional<TypedValue> read_value(std::string_view text);

/// The same for what a person types, which may also be e, or bits without 0b. Throws for digits
/// that are as likely to be bits as a decimal.
std::optional<TypedValue> read_typed_value(std::string_view text);

struct Assignment {
  std::string name;
  std::vector<TypedValue> values;
  bool is_list = false;
};

/// Reads words such as "x=0.1", "x=1,y=2" and "a=[1,2,3]". Throws for anything else.
std::vector<Assignment> read_assignments(const std::vector<std::string>& words);

}  // namespace ulpscope
