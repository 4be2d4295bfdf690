#include "src/commands/sweep/binary64_functions.h"

#include <cmath>
#include <numbers>

namespace ulpscope::sweep::binary64 {
namespace {

// The extra bits absorb the growth of rounding errors in exp(x^2) and in erfc's argument.
using Long = long double;

constexpr Long half_root_of_pi = 0.5L / std::numbers::inv_sqrtpi_v<Long>;

/// Newton's method converges quadratically, so a step this small is the last one needed.
template <class Step>
double solve(Long x, const Step& step) {
  for (Long change = x; std::abs(change) > std::abs(x) * 0x1p-32L; x += change) {
    change = step(x);
  }
  return static_cast<double>(x);
}

}  // namespace

/// exact.
double sin_pi(double x, int quarters) {
  // Every step before the sine is exact.
  const double reduced = std::abs(x) < 0x1p53 ? x - 2 * std::rint(x / 2) : x - x;
  const double halves = std::rint(2 * reduced);
  if (std::isnan(reduced)) {
    return reduced;
  }
  const double angle = (reduced - halves / 2) * std::numbers::pi;
  const int quadrant = static_cast<int>(halves) + quarters;
  const double value = (quadrant & 1) != 0 ? std::cos(angle) : std::sin(angle);
  if (value == 0) {
    return quarters == 0 ? std::copysign(0.0, x) : 0.0;
  }
  return (quadrant & 2) != 0 ? -value : value;
}

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double erfcx(double x) {
  if (x < 100) {
    return x < -100 ? HUGE_VAL : static_cast<double>(std::exp(Long{x} * x) * std::erfc(Long{x}));
  }
  const double t = 0.5 / x / x;  // Abramowitz and Stegun 7.1.23; the next term is below 2^-61.
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) * std::numbers::inv_sqrtpi / x;
}

double erfinv(double x) {
  if (std::abs(x) > 0.5) {
    return std::copysign(erfcinv(1 - std::abs(x)), x);
  }
  return solve(x * half_root_of_pi,
               [&](Long z) { return (x - std::erf(z)) * half_root_of_pi * std::exp(z * z); });
}

double erfcinv(double x) {
  if (x >= 0.5) {
    return x <= 1.5 ? erfinv(1 - x) : -erfcinv(2 - x);
  }
  if (!(x > 0)) {
    return x == 0 ? HUGE_VAL : NAN;
  }
  return solve(std::sqrt(-std::log(x)), [&](Long z) {
    const Long value = std::erfc(z);
    return std::log(value / x) * value * half_root_of_pi * std::exp(z * z);
  });
}

double normcdf(double x) {
  return static_cast<double>(std::erfc(-x / std::numbers::sqrt2_v<Long>) / 2);
}

double normcdfinv(double x) { return 0 - std::numbers::sqrt2 * erfcinv(2 * x); }

double modified_bessel(double x, int order) {
  if (!(std::abs(x) < 720)) {  // Beyond that it overflows.
    return (order == 0 ? std::abs(x) : x) * HUGE_VAL;
  }
  Long term = order == 0 ? 1 : Long{x} / 2;
  Long sum = term;
  for (int k = 1; std::abs(term) > std::abs(sum) * 0x1p-64L;
       ++k) {  // Abramowitz and Stegun 9.6.10.
    term *= Long{x} * x / (4 * k * (k + order));
    sum += term;
  }
  return static_cast<double>(sum);
}

}  // namespace ulpscope::sweep::binary64
