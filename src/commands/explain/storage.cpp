#include "src/commands/explain/storage.h"

#include <algorithm>

#include "reference/arithmetic.h"
#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/output/bit_fields.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

Cut cut_of(const Format& format, const Real& value) {
  const auto position_of = [&](int weight) { return 127 - (value.exponent - weight); };
  const auto bit_at = [&](int weight) {
    const int position = position_of(weight);
    return position >= 0 && position < 128 ? static_cast<int>(value.significand >> position & 1)
                                           : 0;
  };
  const int last = ulp_exponent(format, value);
  const int first = format.is_integer() ? std::max(value.exponent, 0) : last + format.fraction_bits;
  Cut cut{"", format.is_integer() ? 0 : first, bit_at(last - 1), bit_at(last - 2),
          value.sticky || (value.significand & low_bits(std::max(position_of(last - 2), 0))) != 0};
  for (int weight = first; weight >= last; --weight) {
    cut.kept += static_cast<char>('0' + bit_at(weight));
    cut.kept += weight == first && !format.is_integer() ? "." : "";
  }
  return cut;
}

/// Positive if `result` lies further from zero than `unrounded`, whose lost bits count.
int compare_magnitudes(const Real& result, const Real& unrounded) {
  const int order = compare(result.with_sign(false), unrounded.with_sign(false));
  return order == 0 && unrounded.sticky ? -1 : order;
}

std::string decision_on(const Real& result, const Real& unrounded, const Rounded& rounded) {
  if (!rounded.representable || (unrounded.is_infinite() && !result.is_infinite())) {
    return "no-place";
  }
  if ((rounded.flags & (flag::overflow | flag::invalid)) != 0) {
    return (rounded.flags & flag::overflow) != 0 ? "overflow" : "invalid";
  }
  const int order = unrounded.is_finite() ? compare_magnitudes(result, unrounded) : 0;
  if (order == 0) {
    return "exact";
  }
  return order < 0 ? "truncate" : "increment";
}

/// Where storing 0.1f is the very rounding that its suffix asks for, that rounding is shown.
Real number_meant(const TypedValue& value, const Format& format, Rounding rounding) {
  return format == f32 && rounding == Rounding::nearest ? value.as_typed.value_or(value.number)
                                                        : value.number;
}

/// IEEE 754's nextUp or nextDown. Empty at the end of the number line.
std::optional<std::string> neighbour(const Format& format, Bits bits, bool upward) {
  const Real value = decode(format, bits);
  if (format.is_integer()) {
    const bool is_last = bits == encode(format, Real::infinity(!upward));
    const Bits next = (upward ? bits + 1 : bits - 1) & low_bits(format.width);
    return is_last ? std::nullopt : std::optional(to_hex(format, next));
  }
  const bool negative = value.is_zero() ? !upward : value.negative;
  const Bits steps = steps_from_zero(format, bits) + (negative == upward ? ~Bits{0} : 1);
  const Bits last = format.max_steps + (format.encoding == Encoding::ieee ? 1 : 0);
  return value.is_nan() || steps > last
             ? std::nullopt
             : std::optional(to_hex(format, from_steps(format, negative, steps)));
}

}  // namespace

Digits digits_of(const Real& value, const Format& format) {
  constexpr std::size_t most_shown = 64;
  constexpr int beyond_every_format = 40000;
  if (!value.sticky && std::abs(value.exponent) < beyond_every_format) {
    if (auto all = exact_decimal(value); all.size() <= most_shown) {
      return {std::move(all)};
    }
  }
  if (std::abs(value.exponent) >= beyond_every_format) {
    return {fmt::format("{} 2^{} in size", value.exponent > 0 ? "above" : "below",
                        value.exponent > 0 ? beyond_every_format - 1 : 1 - beyond_every_format),
            false};
  }
  return {with_digits(value, std::min(36, format.precision * 3 / 10 + 9)), false};
}

Delivery describe_delivery(const Format& format, const Real& unrounded, const Rounded& rounded) {
  const Real result = decode(format, rounded.bits);
  Delivery delivery{std::string(format.name), to_hex(format, rounded.bits),
                    digits_of(unrounded, format)};
  delivery.decision = decision_on(result, unrounded, rounded);
  delivery.flags = describe_flags(rounded.flags);
  if (rounded.representable && (rounded.flags & flag::overflow) == 0 && unrounded.is_finite()) {
    delivery.cut = unrounded.is_zero() ? std::nullopt : std::optional(cut_of(format, unrounded));
    const bool is_below = delivery.decision == (unrounded.negative ? "increment" : "truncate");
    // What does not overflow in some rounding mode does not overflow toward zero.
    delivery.ulp_error =
        ulp_error(format, rounded.bits, unrounded, Rounding::zero) * (is_below ? -1 : 1);
  }
  return delivery;
}

Rounded store(const TypedValue& value, const Format& format, Rounding rounding) {
  if (value.pattern && *value.pattern > low_bits(format.width)) {
    throw Error("{} has more than the {} bits of {}; name another with --format",
                excerpt(value.text), format.width, format.name);
  }
  if (const Format* own = value.own_format;
      value.pattern && own != nullptr && !format.is_integer() &&
      (own->exponent_bits != format.exponent_bits || own->width != format.width)) {
    throw Error("the fields of {} are those of {}, and not of {}", excerpt(value.text), own->name,
                format.name);
  }
  return value.pattern ? Rounded{*value.pattern}
                       : round_to(format, number_meant(value, format, rounding), rounding);
}

StoredValue describe_storage(const std::string& name, const TypedValue& value, const Format& format,
                             Rounding rounding) {
  const Rounded rounded = store(value, format, rounding);
  const Real result = decode(format, rounded.bits);
  const Real meant = value.pattern ? result : number_meant(value, format, rounding);
  StoredValue stored{name, describe_delivery(format, meant, rounded),
                     class_of(format, rounded.bits), exact_decimal(result)};
  if (stored.delivery.ulp_error && stored.delivery.decision != "exact") {
    stored.error = with_digits(Arithmetic(f128, Rounding::nearest).sub(result, meant), 3);
    stored.relative_error = relative_error(result, meant);
  }
  if (result.is_finite()) {
    stored.ulp_exponent = ulp_exponent(format, result);
  }
  stored.below = neighbour(format, rounded.bits, false);
  stored.above = neighbour(format, rounded.bits, true);
  return stored;
}

}  // namespace ulpscope::explain
