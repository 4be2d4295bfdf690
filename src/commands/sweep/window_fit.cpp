#include "src/commands/sweep/window_fit.h"

#include <algorithm>
#include <cmath>

#include "reference/evaluate.h"

namespace ulpscope::sweep {
namespace {

constexpr int narrowest = 5;  // The sixth point then still falls on an encoding.
constexpr double tolerance = 0x1p-12;

/// Sums and products of 127 bits.
class Fit {
 public:
  Real sum(std::initializer_list<std::pair<double, Real>> terms) {
    Real total = Real::zero();
    for (const auto& [factor, value] : terms) {
      total = arithmetic_.fma(from_double(factor), value, total);
    }
    return total;
  }
  Real over(const Real& value, double divisor) {
    return arithmetic_.div(value, from_double(divisor));
  }

  void split(const Real& value, double (&parts)[2]) {
    parts[0] = to_double(value);
    parts[1] = to_double(arithmetic_.sub(value, from_double(parts[0])));
  }

 private:
  Arithmetic arithmetic_{f128, Rounding::nearest};
};

/// Fills in `window`, and returns by how many bits it must narrow: 0 if it fits.
int try_fit(const Subject& subject, const TrueExpression* expression, const Site& site,
            filter::Window& window) {
  constexpr int when_irregular = 4;
  const Format& format = *subject.format;
  const Bits first = site.operands[site.moving] & ~low_bits(site.width);
  const double quarter = std::ldexp(1, site.width - 2);
  std::array<Real, 6> y;
  int binade = 0;
  constexpr std::array<unsigned, 6> thirty_seconds{16, 0, 32, 8, 24, 29};
  for (std::size_t node = 0; node < y.size(); ++node) {
    auto operands = site.operands;
    operands[site.moving] = first + (Bits{thirty_seconds[node]} << (site.width - narrowest));
    y[node] =
        expected_of(subject, expression, std::span(operands).first(subject.operation->arity)).exact;
    const int own = std::max(y[node].exponent, format.min_exponent);
    const bool in_range = y[node].is_finite_nonzero() && own <= format.max_exponent &&
                          y[node].exponent > format.min_exponent - format.precision - 1;
    if (node == 0 && !in_range) {
      return site.width;
    }
    binade = node == 0 ? own : binade;
    if (!in_range || own != binade || y[node].negative != y[0].negative) {
      return when_irregular;
    }
    y[node].exponent += format.fraction_bits - binade;
  }
  const auto& [middle, far_left, far_right, left, right, probe] = y;
  Fit fit;
  const Real c1 = fit.over(fit.sum({{8, right}, {-8, left}, {-1, far_right}, {1, far_left}}), 12);
  const Real c2 = fit.over(
      fit.sum({{16, right}, {16, left}, {-1, far_right}, {-1, far_left}, {-30, middle}}), 24);
  const Real c3 = fit.over(fit.sum({{-2, right}, {2, left}, {1, far_right}, {-1, far_left}}), 12);
  const Real c4 =
      fit.over(fit.sum({{-4, right}, {-4, left}, {1, far_right}, {1, far_left}, {6, middle}}), 24);
  constexpr double u = 1.625;
  const double miss = std::abs(to_double(fit.sum(
      {{1, middle}, {u, c1}, {u * u, c2}, {u * u * u, c3}, {u * u * u * u, c4}, {-1, probe}})));
  // The terms from the square up are summed in plain binary64.
  const double rounding = std::abs(to_double(c2)) * 0x1p-49;
  if (miss > tolerance || rounding > tolerance) {
    return 1 + static_cast<int>(
                   std::max(std::log2(miss / tolerance) / 5, std::log2(rounding / tolerance) / 2));
  }
  window.operands[site.moving] = static_cast<filter::Wide>(first);
  window.mask = static_cast<filter::Word>(low_bits(site.width));
  const int shift = format.fraction_bits - binade;
  window.scale[0] = std::ldexp(1, shift / 2);
  window.scale[1] = std::ldexp(1, shift - shift / 2);
  fit.split(middle, window.constant);
  fit.split(fit.over(c1, quarter), window.linear);
  window.higher[0] = to_double(c2) / std::pow(quarter, 2);
  window.higher[1] = to_double(c3) / std::pow(quarter, 3);
  window.higher[2] = to_double(c4) / std::pow(quarter, 4);
  return 0;
}

}  // namespace

int widest_window(const Format& format) { return format == f64 ? 30 : 18; }

filter::Window fit_window(const Subject& subject, Site& site, const TrueExpression* expression) {
  filter::Window window{};
  window.operands[0] = static_cast<filter::Wide>(site.operands[0]);
  window.operands[1] = static_cast<filter::Wide>(site.operands[1]);
  window.moving = site.moving;
  while (site.width >= narrowest) {
    const int narrower_by = try_fit(subject, expression, site, window);
    if (narrower_by == 0) {
      return window;
    }
    site.width -= narrower_by;
  }
  site.width = 0;
  return window;
}

}  // namespace ulpscope::sweep
