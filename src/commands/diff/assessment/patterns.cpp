#include "src/commands/diff/assessment/patterns.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "src/commands/diff/growth.h"
#include "src/output/phrases.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t least_values = 32;

/// Copies of one value have one error, and so they count once.
bool has_variety(const Values& values) {
  std::set<double> seen;
  return std::ranges::any_of(values, [&](const Value& value) {
    seen.insert(std::abs(value.a));
    return seen.size() >= least_values;
  });
}

/// Less their mean, and scaled so that their squares add up to 1. Empty if they are all equal.
std::vector<double> standardised(const Values& values, double Value::* member) {
  const double largest =
      quantile_of(values, 1, [&](const Value& value) { return std::abs(value.*member); });
  std::vector<double> numbers;
  for (const Value& value : values) {
    numbers.push_back(value.*member / largest);
  }
  const double mean =
      std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
  std::ranges::for_each(numbers, [&](double& number) { number -= mean; });
  const double length =
      std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0));
  std::ranges::for_each(numbers, [&](double& number) { number /= length; });
  return length > 0 ? numbers : std::vector<double>{};
}

/// Of each value's `first` member with the `second` of the value `lag` further on, at every
/// `stride`th value. It is 1 if either member is constant.
double correlation(const Values& values, double Value::* first, double Value::* second,
                   std::size_t lag, std::size_t stride = 1) {
  const auto x = standardised(values, first);
  const auto y = standardised(values, second);
  double sum = x.empty() || y.empty() ? 1 : 0;
  for (std::size_t index = 0; index + lag < std::min(x.size(), y.size()); index += stride) {
    sum += x[index] * y[index + lag] * static_cast<double>(stride);
  }
  return sum;
}

struct Spread {
  double middle;
  double width;  // Of the middle 80%, as a share of `middle`.
};

template <class Measure>
Spread spread_of(const Values& values, const Measure& measure) {
  const double middle = quantile_of(values, 0.5, measure);
  const double width = quantile_of(values, 0.9, measure) - quantile_of(values, 0.1, measure);
  return {middle, middle == 0 ? HUGE_VAL : width / std::abs(middle)};
}

std::optional<DiffHint> stall_hint(const Compared& compared, double Value::* side,
                                   const char* label, const Noise& noise) {
  const Values& values = compared.sample.data;
  const auto is_stalled = [&](const Value& value) {
    const double own = std::abs(value.*side);
    return own > 0 && own == lowest_bit_of(own) && value.has_one_sign() &&
           value.size() > 1.05 * own;
  };
  const Values stalled = those_of(values, is_stalled);
  const auto size = [&](const Value& value) { return std::abs(value.*side); };
  const double top = quantile_of(stalled, 0.5, size);
  // A value that was set or clamped to 1 is no sum.
  if (stalled.empty() || 10 * stalled.size() < 9 * values.size() || top < 32 ||
      noise.typical <= noise.limits.usual ||
      (values.size() < 4 && top != 0x1p8 && top != 0x1p11 && top != 0x1p24)) {
    return std::nullopt;
  }
  return DiffHint{"narrow-sum",
                  fmt::format("{} stops at a power of two, such as {}, where the other side is "
                              "larger. A sum that is kept in too narrow a type stalls like that, "
                              "once each term is less than half a step.",
                              label, top)};
}

/// The share of the values near zero whose last two bits are zero, which by chance is a quarter.
double coarse_share(const Values& near_zero, double Value::* side, double step) {
  return share_of(near_zero, [&](const Value& value) {
    const double own = value.*side;
    return own == 0 || lowest_bit_of(own) >= 4 * std::ldexp(step, std::ilogb(own));
  });
}

/// Whether nearly all of `wrong` are what A has at the position that `source` gives for them.
template <class Source>
bool come_from(const Compared& compared, const Noise& noise, const Values& wrong,
               const Source& source) {
  const double steps = std::min(noise.threshold, 4 * noise.limits.least_outlier);
  std::size_t found = 0;
  std::size_t missed = 0;
  for (const Value& value : wrong) {
    if (const std::optional<std::uint64_t> position = source(value.position)) {
      const double a = compared.at(*position).a;
      const Value moved{value.position, a, value.b, value.b - a};
      const bool is_found =
          noise.steps(moved, noise.data_size) <= steps && moved.distance() < value.distance() / 8;
      ++(is_found ? found : missed);
    }
    if (missed > wrong.size() / 10) {
      return false;
    }
  }
  return found >= std::max<std::size_t>(4, wrong.size() / 2);
}

/// Whether the errors of equal stages along an axis are in proportion to the index, at a few steps
/// for each. One rounding of a rate, such as a frequency or a time step, gives that.
bool rise_with_the_index(std::vector<double> errors, std::uint64_t extent, double step) {
  if (step > 0x1p-23 || std::ranges::max(errors) > 0.01) {
    return false;
  }
  for (std::size_t stage = 0; stage < errors.size(); ++stage) {
    errors[stage] *= static_cast<double>(errors.size()) / static_cast<double>((stage + 1) * extent);
  }
  const double rate = quantile(errors, 0.5);
  return rate <= 4 * step && quantile(errors, 1) <= 4 * rate && 4 * quantile(errors, 0.25) >= rate;
}

}  // namespace

std::optional<DiffHint> one_way_hint(const Compared& compared) {
  const Values values =
      those_of(compared.sample.data, [](const Value& value) { return value.gap != 0; });
  if (!has_variety(values)) {
    return std::nullopt;
  }
  const double up = share_of(values, [](const Value& value) { return value.gap > 0; });
  const double outward =
      share_of(values, [](const Value& value) { return (value.a > 0) == (value.gap > 0); });
  const double inward = share_of(values, [](const Value& value) {
    return (value.a > 0) != (value.gap > 0) && value.distance() <= std::abs(value.a);
  });
  for (const auto& [share, way] : {std::pair{inward, "toward zero"},
                                   {outward, "away from zero"},
                                   {up, "upward"},
                                   {1 - up, "downward"}}) {
    if (share >= 0.98) {
      return DiffHint{
          "one-way",
          fmt::format("From A to B, {} the {} looked at point {}. Independent roundings point "
                      "both ways; cut-off bits, a lost term or one shared factor do not.",
                      share == 1 ? "all" : "nearly all", counted(values.size(), "difference"),
                      way)};
    }
  }
  return std::nullopt;
}

std::optional<Trend> trend_in(const Compared& compared, const Noise& noise) {
  const Values& all = compared.sample.data;
  if (noise.typical < (noise.precision.is_narrow() ? 1 : 4) || !has_variety(all)) {
    return std::nullopt;
  }
  const auto factor = spread_of(those_of(all, [](const Value& value) { return value.a != 0; }),
                                [](const Value& value) { return value.gap / value.a; });
  const auto offset = spread_of(all, [](const Value& value) { return value.gap; });
  // Near a factor of 0, any small numbers would do for B.
  const double nearness = std::min(1.0, std::abs((1 + factor.middle) / factor.middle));
  if (factor.width < 0.5 * nearness && factor.width <= offset.width) {
    const auto amount =
        std::abs(factor.middle) > 0.01
            ? fmt::format("{:.4g}", 1 + factor.middle)
            : fmt::format("1 {} {:.2g}", factor.middle < 0 ? '-' : '+', std::abs(factor.middle));
    return Trend{{"factor", fmt::format("B is A times about {}. Look for a constant, a unit or a "
                                        "divisor that differs.",
                                        amount)},
                 std::abs(factor.middle) / noise.step};
  }
  if (offset.width <= 0.5) {
    return Trend{
        {"offset", fmt::format("B is A {} about {:.3g}. Look for a term that only one "
                               "side has.",
                               offset.middle < 0 ? "minus" : "plus", std::abs(offset.middle))},
        noise.typical};
  }
  // In a smooth field, equal values are neighbours, and share their errors for that reason.
  if (noise.typical <= std::max(2.0, noise.limits.usual) || all.size() < 256 ||
      correlation(all, &Value::a, &Value::a, 1) > 0.5) {
    return std::nullopt;
  }
  Values by_value = all;
  std::ranges::sort(by_value, {}, &Value::a);
  // Where B has nothing of A, the difference is just A itself.
  if (correlation(by_value, &Value::gap, &Value::gap, all.size() / 128) < 0.8 ||
      !(std::abs(correlation(all, &Value::a, &Value::b, 0)) > 0.5 && factor.middle != -1)) {
    return std::nullopt;
  }
  return Trend{{"formula",
                "Values that are alike have the same difference, wherever they lie. "
                "Look for another formula or approximation in the last step."},
               noise.typical};
}

std::optional<DiffHint> narrow_sum_hint(const Compared& compared, const Noise& noise) {
  const Precision& precision = noise.precision;
  const Values& values = compared.sample.data;
  const Values near_zero =
      those_of(values, [&](const Value& value) { return value.size() < noise.data_size / 8; });
  for (const auto& [side, own, other] :
       {std::tuple{&compared.a, &Value::a, &Value::b}, {&compared.b, &Value::b, &Value::a}}) {
    if (auto hint = stall_hint(compared, own, side->label, noise)) {
      return hint;
    }
    // A sum of n terms is typically off by a fraction of sqrt(n) steps.
    if (noise.typical > 64 || !has_variety(values)) {
      continue;
    }
    const auto name = precision.format->name;
    const double rounded_again =
        share_of(values, [&](const Value& value) { return noise.steps(value, 0) > 1; });
    if ((precision.unexpected == side ||
         (precision.coarser == side && precision.is_narrow() && noise.typical > 1)) &&
        rounded_again > 0.25 && has_random_differences(compared, noise)) {
      return DiffHint{"narrow-sum",
                      fmt::format("The values of {0} that were looked at are {1} numbers, and "
                                  "{2:.0f}% are further off than one rounding explains. A sum or "
                                  "another intermediate result may have been kept in {1}.",
                                  side->label, name, 100 * rounded_again)};
    }
    if (precision.is_narrow() && precision.coarser == nullptr && noise.typical >= 0.5 &&
        near_zero.size() >= least_values && coarse_share(near_zero, own, noise.step) > 0.7 &&
        coarse_share(near_zero, other, noise.step) < 0.45) {
      return DiffHint{"narrow-sum",
                      fmt::format("Near zero, the values of {} end in zero bits and the other "
                                  "side's do not. It may keep a sum in {}, and not in f32.",
                                  side->label, name)};
    }
  }
  return std::nullopt;
}

std::optional<DiffHint> moved_hint(const Compared& compared, const Noise& noise,
                                   const Values& wrong, const Region& region) {
  const Array& array = compared.a.array;
  if (wrong.size() < 4 || std::ranges::count(wrong, wrong.front().b, &Value::b) >
                              static_cast<std::ptrdiff_t>(wrong.size() / 2)) {
    return std::nullopt;
  }
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    const auto stride = stride_of(array, axis);
    const auto extent = array.shape[axis];
    const auto moved_to = [&](auto index_for) {
      return [=](std::uint64_t position) {
        const auto index = position / stride % extent;
        const std::uint64_t source = index_for(index);  // Below 0 it wraps, and is too large.
        return source < extent ? std::optional(position + (source - index) * stride) : std::nullopt;
      };
    };
    if (const auto& two = region.axes()[axis].listed;
        two.size() == 2 && come_from(compared, noise, wrong, moved_to([&](std::uint64_t index) {
                                       return two[0] + two[1] - index;
                                     }))) {
      return DiffHint{"swapped", fmt::format("Indices {} and {} of axis {} look swapped: B has at "
                                             "each what A has at the other.",
                                             two[0], two[1], axis)};
    }
    for (const int shift : {1, -1, 2, -2}) {
      if (wrong.size() >= 8 && come_from(compared, noise, wrong, moved_to([&](std::uint64_t index) {
                                           return index + static_cast<std::uint64_t>(shift);
                                         }))) {
        return DiffHint{"shifted",
                        fmt::format("The values look shifted along axis {}: B has at index i what "
                                    "A has at i {} {}. Look for an index that is off.",
                                    axis, shift < 0 ? '-' : '+', std::abs(shift))};
      }
    }
  }
  return std::nullopt;
}

bool grows_steadily(const Compared& compared, const Noise& noise) {
  constexpr std::uint64_t stages = 16;
  const Array& array = compared.a.array;
  if (array.shape.empty() || array.shape.front() < 4 * stages || !compared.scan.worst_absolute) {
    return false;
  }
  const auto stride = stride_of(array, 0);
  std::vector<double> gaps(stages);
  std::vector<double> sizes(stages, std::numeric_limits<double>::min());
  Values values = compared.sample.data;
  values.push_back(compared.furthest());
  for (const Value& value : values) {
    const auto stage = value.position / stride % array.shape.front() * stages / array.shape.front();
    gaps[stage] = std::max(gaps[stage], noise.excess(value));
    sizes[stage] = std::max(sizes[stage], value.size());
  }
  std::ranges::transform(gaps, sizes, gaps.begin(), std::divides{});
  return (gaps.front() <= noise.limits.gross * noise.step && rises_by_degrees(gaps, noise.step)) ||
         rise_with_the_index(gaps, array.shape.front(), noise.step);
}

bool has_smooth_differences(const Compared& compared) {
  const Values& values = compared.sample.data;
  return has_variety(values) && correlation(values, &Value::a, &Value::a, 1) > 0.9 &&
         correlation(values, &Value::gap, &Value::gap, 1) > 0.9;
}

bool has_random_differences(const Compared& compared, const Noise& noise) {
  const Values& values = compared.sample.data;
  // Of normal errors, one in a hundred is over 4 times the median.
  if (values.size() < 16 ||
      quantile(noise.sample_steps, 0.99) > 8 * quantile(noise.sample_steps, 0.5)) {
    return false;
  }
  const auto row = compared.a.array.shape.size() < 2 ? 1 : stride_of(compared.a.array, 0);
  for (const std::size_t lag : {std::uint64_t{1}, row < run_values / 2 ? row : 1}) {
    if (correlation(values, &Value::gap, &Value::gap, lag) > 0.5) {
      return false;
    }
  }
  // A wrong phase or frequency turns pairs of values, such as a position and its speed.
  const double by_chance = std::max(0.3, 4 / std::sqrt(static_cast<double>(values.size())));
  return std::abs(correlation(values, &Value::gap, &Value::a, 1, 2)) < by_chance &&
         std::abs(correlation(values, &Value::a, &Value::gap, 1, 2)) < by_chance;
}

}  // namespace ulpscope::diff
