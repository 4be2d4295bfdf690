#include "reference/rounding.h"

#include <algorithm>
#include <cmath>

namespace ulpscope {
namespace {

constexpr std::array<std::string_view, 5> rounding_names{"nearest", "zero", "up", "down", "away"};

struct Shortened {
  Bits kept;
  double error;  // In units of the last kept bit.
  bool inexact;
};

/// Drops the low `count` bits (at least 1) of the significand and rounds.
inline Shortened shorten(const Real& value, int count, Rounding rounding) {
  const Bits kept = count < 128 ? value.significand >> count : 0;
  Bits dropped = 1;  // Far below the last place, all that matters is that something is lost.
  if (count <= 128) {
    dropped = value.significand << (128 - count);
  } else if (count < 256) {
    dropped = (value.significand >> (count - 128)) | 1;
  }
  const bool half = (dropped & Real::top_bit) != 0;
  // A branch on these bits would be mispredicted half of the time, so there is none.
  const bool more = ((dropped << 1) != 0) | value.sticky;
  const bool inexact = half | more;
  bool increment = false;
  switch (rounding) {
    case Rounding::nearest:
      increment = half & (more | ((kept & 1) != 0));
      break;
    case Rounding::away:
      increment = half;
      break;
    case Rounding::up:
      increment = inexact & !value.negative;
      break;
    case Rounding::down:
      increment = inexact & value.negative;
      break;
    case Rounding::zero:
      break;
  }
  const double fraction = static_cast<double>(static_cast<std::int64_t>(dropped >> 75)) * 0x1p-53;
  return {kept + static_cast<Bits>(increment), std::abs(static_cast<double>(increment) - fraction),
          inexact};
}

Bits infinity_or_stand_in(const Format& format, bool negative) {
  return from_steps(format, negative,
                    format.max_steps + (format.encoding == Encoding::finite ? 0 : 1));
}

Rounded pack_nan(const Format& format, const Real& nan) {
  if (format.encoding == Encoding::finite) {
    return {from_steps(format, false, format.max_steps), 0, flag::invalid, false};
  }
  if (format.encoding == Encoding::nan_only) {
    return {infinity_or_stand_in(format, nan.negative)};
  }
  const Bits payload = nan.significand >> (128 - format.fraction_bits);
  return {from_steps(format, nan.negative, format.max_steps + 1 + std::max<Bits>(payload, 1))};
}

Rounded pack_overflow(const Format& format, bool negative, Rounding rounding) {
  const bool toward_zero =
      rounding == Rounding::zero || rounding == (negative ? Rounding::up : Rounding::down);
  return {toward_zero ? from_steps(format, negative, format.max_steps)
                      : infinity_or_stand_in(format, negative),
          0, flag::overflow | flag::inexact};
}

Rounded round_to_integer(const Format& format, const Real& value, Rounding rounding) {
  if (value.is_nan()) {
    return {0, 0, flag::invalid, false};
  }
  const Bits most_below_zero =
      format.encoding == Encoding::signed_integer ? format.max_steps + 1 : 0;
  const Bits limit = value.negative ? most_below_zero : format.max_steps;
  const auto twos_complement = [&](Bits magnitude) {
    return (value.negative ? -magnitude : magnitude) & low_bits(format.width);
  };
  if (value.is_zero()) {
    return {};
  }
  if (value.is_finite() && value.exponent < format.width) {
    const auto whole = shorten(value, 127 - value.exponent, rounding);
    if (whole.kept <= limit) {
      return {twos_complement(whole.kept), whole.error, whole.inexact ? flag::inexact : Flags{}};
    }
  }
  return {twos_complement(limit), 0, flag::invalid, false};
}

Rounded round_to_any(const Format& format, const Real& value, Rounding rounding) {
  if (format.is_integer()) {
    return round_to_integer(format, value, rounding);
  }
  if (!value.is_finite_nonzero()) {
    if (value.is_nan()) {
      return pack_nan(format, value);
    }
    return {value.is_zero() ? from_steps(format, value.negative, 0)
                            : infinity_or_stand_in(format, value.negative)};
  }
  if (value.exponent > format.max_exponent) {
    return pack_overflow(format, value.negative, rounding);
  }
  const int spare_bits = 128 - format.precision;
  const int binade = value.exponent - format.min_exponent;
  const auto rounded = shorten(value, spare_bits + std::max(-binade, 0), rounding);
  // The leading bit of `kept` adds the last 1 to the exponent field, and a carry one more.
  const Bits steps =
      (static_cast<Bits>(std::max(binade, 0)) << format.fraction_bits) + rounded.kept;
  if (steps > format.max_steps) {
    return pack_overflow(format, value.negative, rounding);
  }
  Flags flags = rounded.inexact ? flag::inexact : 0;
  if (binade < 0 && rounded.inexact &&
      (binade < -1 || shorten(value, spare_bits, rounding).kept < bit(format.precision))) {
    flags |= flag::underflow;
  }
  return {from_steps(format, value.negative, steps), rounded.error, flags};
}

}  // namespace

std::string_view name_of(Rounding rounding) {
  return rounding_names.at(static_cast<std::size_t>(rounding));
}

std::optional<Rounding> find_rounding(std::string_view name) {
  const auto* found = std::ranges::find(rounding_names, name);
  if (found == rounding_names.end()) {
    return std::nullopt;
  }
  return static_cast<Rounding>(found - rounding_names.begin());
}

std::string describe_flags(Flags flags) {
  constexpr std::array names{"inexact", "underflow", "overflow", "divide-by-zero", "invalid"};
  std::string text;
  for (std::size_t position = names.size(); position-- > 0;) {
    if ((flags >> position & 1) != 0) {
      text.append(text.empty() ? "" : "+").append(names[position]);
    }
  }
  return text.empty() ? "none" : text;
}

// With the format a constant, most shifts and masks fold away.
[[gnu::flatten]] Rounded round_to(const Format& format, const Real& value, Rounding rounding) {
  if (format == f32) {
    return round_to_any(f32, value, rounding);
  }
  return format == f64 ? round_to_any(f64, value, rounding) : round_to_any(format, value, rounding);
}

Real round_to_integral(const Real& value, Rounding rounding) {
  if (!value.is_finite_nonzero() || value.exponent >= 127) {
    return value;
  }
  return Real::scaled(value.negative, shorten(value, 127 - value.exponent, rounding).kept);
}

Real extreme_value(const Format& format, bool negative) {
  return decode(format, format.is_integer() ? encode(format, Real::infinity(negative))
                                            : from_steps(format, negative, format.max_steps));
}

}  // namespace ulpscope
