#include "tests/reference/boost_functions.h"

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <map>

namespace ulpscope::test {
namespace {

// A hundred digits absorb the cancellation in the textbook formulas below.
using Big = boost::multiprecision::cpp_bin_float_100;
using X = const std::vector<Big>&;
namespace math = boost::math;

Big big_from(const Real& value) {
  const Big magnitude = ldexp(Big(static_cast<std::uint64_t>(value.significand >> 64)), 64) +
                        Big(static_cast<std::uint64_t>(value.significand));
  return ldexp(value.negative ? -magnitude : magnitude, value.exponent - 127);
}

Real real_from(const Big& value) {
  int exponent = 0;
  Big rest = frexp(abs(value), &exponent);
  Bits magnitude = 0;
  for (int word = 0; word < 4; ++word) {
    rest = ldexp(rest, 32);
    const auto digits = rest.convert_to<std::uint64_t>();
    rest -= digits;
    magnitude = magnitude << 32 | digits;
  }
  Real real = Real::scaled(value < 0, magnitude, exponent - 128);
  real.sticky = rest != 0;
  return real;
}

Big pi() { return math::constants::pi<Big>(); }
Big root_of_two() { return sqrt(Big(2)); }
Big cube_root(const Big& x) { return exp(log(abs(x)) / 3) * x.sign(); }
long double extended(const Big& x) { return x.convert_to<long double>(); }

/// The mean of exp(x cos t) cos(order t) over a turn (Abramowitz and Stegun 9.6.19), which shares
/// nothing with the reference's series. The trapezoidal rule adds only the functions of about twice
/// the order `steps`, which are below 2^-160 of it.
Big bessel_i_by_integral(int order, const Big& x) {
  const int steps = 16 + 8 * static_cast<int>(std::sqrt(std::abs(extended(x))) + 1);
  Big sum = 0;
  for (int step = 0; step < steps; ++step) {
    const Big cosine = cos(pi() * (2 * step + 1) / (2 * steps));
    sum += exp(x * cosine) * (order == 0 ? Big(1) : cosine);
  }
  return sum / steps;
}

Big norm(X x) {
  Big sum = 0;
  for (const Big& term : x) {
    sum += term * term;
  }
  return sqrt(sum);
}

const std::map<std::string, Big (*)(X)>& functions() {
  static const std::map<std::string, Big (*)(X)> all{
      {"exp", [](X x) { return exp(x[0]); }},
      {"exp2", [](X x) { return pow(Big(2), x[0]); }},
      {"exp10", [](X x) { return pow(Big(10), x[0]); }},
      {"expm1", [](X x) { return exp(x[0]) - 1; }},
      {"log", [](X x) { return log(x[0]); }},
      {"log2", [](X x) { return log(x[0]) / log(Big(2)); }},
      {"log10", [](X x) { return log(x[0]) / log(Big(10)); }},
      {"log1p", [](X x) { return log(1 + x[0]); }},
      {"pow", [](X x) { return pow(x[0], x[1]); }},
      {"divide", [](X x) { return x[0] / x[1]; }},
      {"cbrt", [](X x) { return cube_root(x[0]); }},
      {"rcbrt", [](X x) { return 1 / cube_root(x[0]); }},
      {"rsqrt", [](X x) { return 1 / sqrt(x[0]); }},
      {"hypot", norm},
      {"norm3d", norm},
      {"norm4d", norm},
      {"rhypot", [](X x) { return 1 / norm(x); }},
      {"rnorm3d", [](X x) { return 1 / norm(x); }},
      {"rnorm4d", [](X x) { return 1 / norm(x); }},
      {"sin", [](X x) { return sin(x[0]); }},
      {"cos", [](X x) { return cos(x[0]); }},
      {"tan", [](X x) { return tan(x[0]); }},
      {"sinpi", [](X x) { return sin(pi() * x[0]); }},
      {"cospi", [](X x) { return cos(pi() * x[0]); }},
      {"asin", [](X x) { return asin(x[0]); }},
      {"acos", [](X x) { return acos(x[0]); }},
      {"atan", [](X x) { return atan(x[0]); }},
      {"atan2", [](X x) { return atan2(x[0], x[1]); }},
      {"sinh", [](X x) { return sinh(x[0]); }},
      {"cosh", [](X x) { return cosh(x[0]); }},
      {"tanh", [](X x) { return tanh(x[0]); }},
      {"asinh", [](X x) { return log(x[0] + sqrt(x[0] * x[0] + 1)); }},
      {"acosh", [](X x) { return log(x[0] + sqrt(x[0] * x[0] - 1)); }},
      {"atanh", [](X x) { return log((1 + x[0]) / (1 - x[0])) / 2; }},
      {"erf", [](X x) { return math::erf(x[0]); }},
      {"erfc", [](X x) { return math::erfc(x[0]); }},
      {"erfcx", [](X x) { return exp(x[0] * x[0]) * math::erfc(x[0]); }},
      {"erfinv", [](X x) { return math::erf_inv(x[0]); }},
      {"erfcinv", [](X x) { return math::erfc_inv(x[0]); }},
      {"normcdf", [](X x) { return math::erfc(-x[0] / root_of_two()) / 2; }},
      {"normcdfinv", [](X x) { return -root_of_two() * math::erfc_inv(2 * x[0]); }},
      {"tgamma", [](X x) { return math::tgamma(x[0]); }},
      {"lgamma", [](X x) { return log(abs(math::tgamma(x[0]))); }},
      {"j0", [](X x) { return Big(math::cyl_bessel_j(0, extended(x[0]))); }},
      {"j1", [](X x) { return Big(math::cyl_bessel_j(1, extended(x[0]))); }},
      {"y0", [](X x) { return Big(math::cyl_neumann(0, extended(x[0]))); }},
      {"y1", [](X x) { return Big(math::cyl_neumann(1, extended(x[0]))); }},
      {"cyl_bessel_i0", [](X x) { return bessel_i_by_integral(0, x[0]); }},
      {"cyl_bessel_i1", [](X x) { return bessel_i_by_integral(1, x[0]); }},
      {"fdim", [](X x) { return x[0] > x[1] ? x[0] - x[1] : Big(0); }},
      {"logb", [](X x) { return Big(ilogb(x[0])); }},
      {"ldexp", [](X x) { return ldexp(x[0], x[1].convert_to<int>()); }},
      {"frexp", [](X x) { return ldexp(x[0], -1 - static_cast<int>(ilogb(x[0]))); }},
      {"modf", [](X x) { return x[0] - trunc(x[0]); }},
  };
  return all;
}

}  // namespace

std::optional<Real> boost_value(const std::string& function, std::span<const Real> operands) {
  const auto evaluate = functions().at(function);
  std::vector<Big> x;
  for (const Real& operand : operands) {
    x.push_back(big_from(operand));
  }
  try {
    const Big value = evaluate(x);
    return isfinite(value) ? std::optional(real_from(value)) : std::nullopt;
  } catch (const std::domain_error&) {
    return std::nullopt;
  } catch (const std::overflow_error&) {
    return std::nullopt;
  }
}

}  // namespace ulpscope::test
