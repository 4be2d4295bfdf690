#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reference/real.h"

namespace ulpscope {

/// IEEE 754-2019, 4.3. `away` is to nearest with ties away from zero.
enum class Rounding : std::uint8_t { nearest, zero, up, down, away };

/// The four modes that every binary implementation must have (4.3.3).
inline constexpr std::array required_roundings{Rounding::nearest, Rounding::zero, Rounding::up,
                                               Rounding::down};

std::string_view name_of(Rounding rounding);
std::optional<Rounding> find_rounding(std::string_view name);

/// The five exception flags, numbered as in Berkeley TestFloat's files.
using Flags = std::uint8_t;
namespace flag {
inline constexpr Flags inexact = 1;
inline constexpr Flags underflow = 2;
inline constexpr Flags overflow = 4;
inline constexpr Flags divide_by_zero = 8;
inline constexpr Flags invalid = 16;
inline constexpr Flags all = 31;
}  // namespace flag

/// Such as "underflow+inexact", or "none".
std::string describe_flags(Flags flags);

struct Rounded {
  Bits bits = 0;
  double ulp_error = 0;  // Of `bits` against the unrounded value; 0 after an overflow.
  Flags flags = 0;
  bool representable = true;  // False for a NaN or an integer that the format has no place for.
};

/// The one place where values are rounded. Choices that the standards leave open:
/// - tininess is detected after rounding, as on x86;
/// - where a format has no infinity, NaN stands in, or failing that the largest value (OCP);
/// - what an integer format cannot hold is clamped, NaN becomes 0, and both are invalid;
/// - a NaN keeps its sign and the leading bits of its payload.
Rounded round_to(const Format& format, const Real& value, Rounding rounding);

inline Bits encode(const Format& format, const Real& value, Rounding rounding = Rounding::nearest) {
  return round_to(format, value, rounding).bits;
}

/// The whole number that `rounding` chooses. The sign of a zero is kept.
Real round_to_integral(const Real& value, Rounding rounding);

/// The largest finite value, or with `negative` the lowest.
Real extreme_value(const Format& format, bool negative = false);

}  // namespace ulpscope
