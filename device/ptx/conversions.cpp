#include <algorithm>
#include <limits>

#include "device/model/float_rules.h"
#include "device/ptx/lanes.h"

// After the PTX ISA's cvt. The common conversions have loops of their own.
namespace ulpscope::ptx {
namespace {

using std::uint32_t;
using std::uint64_t;

/// NaN converts to 0, except that with 64 bits on either side only the top bit is set.
constexpr uint64_t integer_for_nan(int to_width, int from_width) {
  return to_width == 64 || from_width == 64 ? uint64_t{1} << (to_width - 1) : 0;
}

template <class To, class From>
To clamped(From value) {
  using Limits = std::numeric_limits<To>;
  constexpr From beyond = static_cast<From>(To{1} << (Limits::digits - 1)) * 2;
  constexpr auto lowest = static_cast<From>(Limits::min());
  const From whole = std::nearbyint(value);
  const auto inside = static_cast<To>(whole > lowest && whole < beyond ? whole : lowest);
  return std::isnan(value) ? static_cast<To>(integer_for_nan(8 * sizeof(To), 8 * sizeof(From)))
         : whole >= beyond ? Limits::max()
                           : inside;
}

Bits to_integer(const Step& step, const Real& value) {
  const int width = step.type.width;
  const Format format{"", 0, step.type.is_signed ? width - 1 : width,
                      step.type.is_signed ? Encoding::signed_integer : Encoding::unsigned_integer};
  const Bits bits = value.is_nan() ? integer_for_nan(width, step.from.width)
                                   : encode(format, value, step.rounding);
  return step.type.is_signed && (bits & format.sign_mask()) != 0 ? bits | ~low_bits(width) : bits;
}

Bits to_float(const Step& step, const Real& value) {
  const Format& format = *step.type.format;
  if (value.is_nan()) {
    if (step.rounding == Rounding::away) {
      // ptxas does this conversion with integers, which only cuts the payload short.
      return encode(f32, value) & ~low_bits(format.padding_bits);
    }
    const bool keeps_payload = step.type.width == 64 || step.from.width == 64;
    return keeps_payload ? encode(format, value.quieted())
                         : low_bits(format.width - 1) & ~low_bits(format.padding_bits);
  }
  Real result = step.to_integral ? round_to_integral(value, step.rounding) : value;
  if (step.op == "cvt.satfinite" && compare(result.with_sign(false), extreme_value(format)) > 0) {
    result = extreme_value(format, result.negative);
  }
  return encode(format, result, step.rounding);
}

Bits converted(const Step& step, Bits bits) {
  const Type& from = step.from;
  bits &= low_bits(from.width);
  const bool negative = from.is_signed && bits >= bit(from.width - 1);
  Real value = from.format != nullptr
                   ? decode(*from.format, bits)
                   : Real::scaled(negative, negative ? bit(from.width) - bits : bits);
  if (step.flushes && from.format == &f32 && value.is_below_normal(f32)) {
    value = Real::zero(value.negative);
  }
  if (step.type.format == nullptr) {
    return to_integer(step, value);
  }
  const Bits result = to_float(step, value);
  const bool is_flushed =
      step.flushes && step.type.format == &f32 && decode(f32, result).is_below_normal(f32);
  return is_flushed ? result & f32.sign_mask() : result;
}

template <class To, class From>
void convert_lanes(const LaneOperands& operands, LaneRange lanes) {
  for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
    set_lane(operands.out, lane,
             static_cast<To>(converted(*operands.step, lane_of<From>(operands.in[0], lane))));
  }
}

template <class To, class From>
std::string key(const std::string& op = "cvt") {
  return op + "." + name_of_type<To>() + "." + name_of_type<From>();
}

template <class To, class... From>
void add_casts_to(InstructionTable& table) {
  const auto add = [&]<class One>(One /*type*/) {
    table[key<To, One>()] = over_lanes([](One a) { return static_cast<To>(a); });
  };
  (add(From{}), ...);
}

template <class... Integers>
void add_integer_casts(InstructionTable& table) {
  (add_casts_to<Integers, Integers...>(table), ...);
}

template <class Integer>
void add_with_floats(InstructionTable& table) {
  add_casts_to<float, Integer>(table);
  add_casts_to<double, Integer>(table);
  table[key<Integer, float>()] = over_lanes([](float a) { return clamped<Integer>(a); });
  table[key<Integer, float>("cvt.ftz")] =
      over_lanes([](float a) { return clamped<Integer>(flushed(a)); });
  table[key<Integer, double>()] = over_lanes([](double a) { return clamped<Integer>(a); });
}

}  // namespace

Instruction general_conversion(bool gives_wide, bool takes_wide) {
  return {
      gives_wide
          ? (takes_wide ? convert_lanes<uint64_t, uint64_t> : convert_lanes<uint64_t, uint32_t>)
          : (takes_wide ? convert_lanes<uint32_t, uint64_t> : convert_lanes<uint32_t, uint32_t>),
      gives_wide,
      {takes_wide}};
}

void add_conversions(InstructionTable& table) {
  add_integer_casts<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, uint32_t,
                    std::int64_t, uint64_t>(table);
  add_with_floats<std::int32_t>(table);
  add_with_floats<uint32_t>(table);
  add_with_floats<std::int64_t>(table);
  add_casts_to<float, double>(table);
  add_casts_to<double, float>(table);
  table["cvt.ftz.f64.f32"] = over_lanes([](float a) { return double{with_gpu_nan(flushed(a))}; });
  table["cvt.ftz.f32.f64"] = over_lanes(
      [](double a) { return flushed(static_cast<float>(a), static_cast<float>(2 * a)); });
}

}  // namespace ulpscope::ptx
