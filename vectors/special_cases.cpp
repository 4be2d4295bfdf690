#include "vectors/special_cases.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

#include "reference/evaluate.h"

namespace ulpscope {
namespace {

Real power_of_two(int exponent) { return Real::scaled(false, 1, exponent); }

std::vector<Real> special_integers(const Format& format) {
  std::vector<Real> values{Real::zero(), extreme_value(format), extreme_value(format, true)};
  for (int exponent = 0; exponent < format.width; ++exponent) {
    for (const Bits magnitude : {bit(exponent), bit(exponent) + 1, bit(exponent) - 1}) {
      values.insert(values.end(), {Real::scaled(false, magnitude), Real::scaled(true, magnitude)});
    }
  }
  return values;
}

std::vector<Real> special_reals(const Format& format) {
  const auto step = [&](Bits steps) { return decode(format, from_steps(format, false, steps)); };
  const Bits steps_to_one = steps_from_zero(format, encode(format, power_of_two(0)));
  const Real payload_nan{Bits{0x82468a} << 104, 0, Real::Class::nan};
  const Real signalling_nan{Real::top_bit >> 1 | bit(128 - format.fraction_bits), 0,
                            Real::Class::nan, true};
  const std::vector<Real> first{Real::zero(),
                                power_of_two(0),
                                Real::infinity(),
                                payload_nan,
                                step(1),
                                -Real::zero(),
                                -power_of_two(0),
                                extreme_value(format),
                                -Real::infinity(),
                                power_of_two(format.min_exponent),
                                from_double(0.5),
                                step(steps_to_one + 1),
                                signalling_nan,
                                from_double(3),
                                power_of_two(format.max_exponent),
                                from_double(-2),
                                -step(bit(format.fraction_bits) - 1),
                                power_of_two(format.min_exponent - 1),
                                from_double(2),
                                step(steps_to_one - 1),
                                Real::nan()};
  std::vector<Real> values = first;
  std::ranges::transform(first, std::back_inserter(values), std::negate());
  // The last two are the binary32 and binary64 numbers nearest to a multiple of pi / 2 (Muller,
  // "Elementary Functions", on range reduction).
  for (const double value :
       {1.5, 2.5, 0.1, 10.0, 0.25, 4.0, std::numbers::pi, std::numbers::pi / 2, 0x1p31, 0x1p32,
        0x1p63, 0x1p64, 1e22, 16367173 * 0x1p72, 6381956970095103 * 0x1p797}) {
    values.insert(values.end(), {from_double(value), from_double(-value)});
  }
  for (const int exponent : {format.fraction_bits, format.precision, -format.precision}) {
    values.insert(values.end(), {power_of_two(exponent), -power_of_two(exponent)});
  }
  return values;
}

/// Results fall into regions, between which implementations switch paths.
int region_of(const Subject& subject, Bits operand) {
  const auto rounded = evaluate(subject, std::array{operand}).rounded;
  const Format& format = subject.result_format();
  const Real value = decode(format, rounded.bits);
  if (!rounded.representable) {
    return -1;
  }
  return value.is_below_normal(format) ? -2 : static_cast<int>(value.category);
}

void add_edges(const Subject& subject, bool negative, Bits low, Bits high, std::set<Bits>& found) {
  const Format& format = *subject.format;
  const auto region = [&](Bits steps) {
    return region_of(subject, from_steps(format, negative, steps));
  };
  const int last = region(high);
  // A function such as tgamma changes region without end; a few edges of each stretch will do.
  for (int edges = 0, current = region(low); edges < 3 && current != last; ++edges) {
    Bits beyond = high;
    while (beyond - low > 1) {
      const Bits middle = low + (beyond - low) / 2;
      (region(middle) == current ? low : beyond) = middle;
    }
    for (Bits steps = low - std::min<Bits>(low, 1); steps <= std::min(beyond + 1, format.max_steps);
         ++steps) {
      found.insert(from_steps(format, negative, steps));
    }
    low = beyond;
    current = region(low);
  }
}

std::set<Bits> range_edges(const Subject& subject) {
  const Format& format = *subject.format;
  std::set<Bits> found;
  const Bits middle = steps_from_zero(format, encode(format, from_double(0.75)));
  for (const bool negative : {false, true}) {
    add_edges(subject, negative, 1, middle, found);
    add_edges(subject, negative, middle, format.max_steps, found);
  }
  return found;
}

}  // namespace

std::vector<Bits> special_values(const Format& format, std::size_t count) {
  std::vector<Bits> values;
  for (const Real& value : format.is_integer() ? special_integers(format) : special_reals(format)) {
    const Bits bits = encode(format, value);
    if (values.size() < count && std::ranges::count(values, bits) == 0) {
      values.push_back(bits);
    }
  }
  return values;
}

std::vector<std::vector<Bits>> special_cases(const Operation& operation, const Format& format) {
  // By arity: about a thousand combinations, or two thousand where the reference is quick.
  constexpr std::array<std::size_t, 5> quick{0, 400, 42, 14, 7};
  constexpr std::array<std::size_t, 5> slow{0, 400, 28, 9, 5};
  if (operation.arity >= quick.size()) {
    return {};
  }
  const auto values =
      special_values(format, (is_approximated(operation.family) ? slow : quick)[operation.arity]);
  std::vector<std::vector<Bits>> cases{{}};
  for (std::size_t position = 0; position < operation.arity; ++position) {
    std::vector<std::vector<Bits>> longer;
    for (const auto& prefix : cases) {
      for (const Bits value : values) {
        longer.emplace_back(prefix).push_back(value);
      }
    }
    cases = std::move(longer);
  }
  if (operation.arity == 1 && !format.is_integer()) {
    for (const Bits edge : range_edges({&operation, &format})) {
      cases.push_back({edge});
    }
  }
  return cases;
}

}  // namespace ulpscope
