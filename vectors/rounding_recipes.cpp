#include "vectors/rounding_recipes.h"

#include <algorithm>

namespace ulpscope::recipe {
namespace {

/// The inverse of an odd number modulo 2^128. Each Newton step doubles the bits that are right.
Bits inverse(Bits odd) {
  Bits guess = odd;
  for (int correct = 3; correct < 128; correct *= 2) {
    guess *= 2 - odd * guess;
  }
  return guess;
}

/// A square root modulo 2^width of a number that is 1 modulo 8, by Hensel lifting.
Bits modular_root(Bits square, int width) {
  Bits root = 1;
  for (int position = 3; position < width; ++position) {
    root |= ((root * root - square) & bit(position)) >> 1;
  }
  return root;
}

Bits small_odd(Sampler& sampler) { return static_cast<Bits>(2 * sampler.between(-4, 3) + 1); }

Real whole(Bits magnitude) { return Real::scaled(false, magnitude); }

/// Gives the factors random signs, and exponents that add up to `exponent`.
void place_factors(Sampler& sampler, Bits a, Bits b, int exponent, std::span<Real> x) {
  const int first = exponent / 2 + sampler.between(-2, 2);
  x[0] = sampler.with_random_sign(at_exponent(whole(a), first));
  x[1] = sampler.with_random_sign(at_exponent(whole(b), exponent - first));
}

}  // namespace

// Half a last place, exactly or off by 2^-k of it. For k above 11 a binary64 sum first rounded to
// the x87's 64 bits lands on the tie, which tells single from double rounding.
void sum_near_tie(Sampler& sampler, const Operation& /*operation*/, std::span<Real> x) {
  const int precision = sampler.precision();
  x[0] = sampler.with_exponent(std::min(sampler.result_exponent(), sampler.format().max_exponent));
  const int depth = sampler.between(1, precision - 1);
  const Bits offset = bit(depth) + static_cast<Bits>(sampler.between(-1, 1));
  x[1] = sampler.with_random_sign(Real::scaled(false, offset, x[0].exponent - precision - depth));
}

// Two odd numbers with p + 1 or p + 2 bits between them: often the product has exactly p + 1.
void product_tie(Sampler& sampler, const Operation& /*operation*/, std::span<Real> x) {
  const int width = sampler.between(2, sampler.precision());
  const Bits a = sampler.significand(width) | 1;
  const Bits b = sampler.significand(sampler.precision() + sampler.between(1, 2) - width) | 1;
  place_factors(sampler, a, b, sampler.result_exponent(), x);
}

// b solves a b = half + tiny, modulo the weight of the last place.
void product_near_tie(Sampler& sampler, const Operation& /*operation*/, std::span<Real> x) {
  const int precision = sampler.precision();
  const Bits a = sampler.significand(precision) | 1;
  const Bits boundary = bit(precision - sampler.between(0, 2));
  const Bits b = (boundary + small_odd(sampler)) * inverse(a) & low_bits(precision);
  place_factors(sampler, a, b, sampler.result_exponent(), x);
}

// The midpoint m solves b m = tiny, modulo the dividend's last place; the dividend is b m rounded.
void quotient_near_tie(Sampler& sampler, const Operation& /*operation*/, std::span<Real> x) {
  const int precision = sampler.precision();
  const Bits b = sampler.significand(precision) | 1;
  const Bits midpoint = (small_odd(sampler) * inverse(b) & low_bits(precision)) | bit(precision);
  const Real a = Arithmetic(f128, Rounding::nearest).mul(whole(b), whole(midpoint));
  const int exponent = sampler.result_exponent();
  x[0] = sampler.with_random_sign(at_exponent(a, exponent / 2));
  x[1] = sampler.with_random_sign(at_exponent(whole(b), exponent / 2 - exponent));
}

// The midpoint m solves m^2 = tiny, modulo the operand's last place.
void root_near_tie(Sampler& sampler, const Operation& /*operation*/, std::span<Real> x) {
  const int precision = sampler.precision();
  const Bits tiny = static_cast<Bits>(8 * sampler.between(-500, 500) + 1);
  const Bits root = modular_root(tiny, precision + 2);
  const Real midpoint =
      whole(((sampler.coin() ? root : -root) & low_bits(precision)) | bit(precision));
  const Real scaled = at_exponent(midpoint, sampler.result_exponent() / 2);
  x[0] = Arithmetic(f128, Rounding::nearest).mul(scaled, scaled);
}

// Only a single rounding sees the addend.
void product_tie_broken_by_addend(Sampler& sampler, const Operation& operation, std::span<Real> x) {
  product_tie(sampler, operation, x);
  const int precision = sampler.precision();
  const int below = sampler.between(precision + 1, 4 * precision);
  x[2] = sampler.with_exponent(x[0].exponent + x[1].exponent - below);
}

// (1 + e)(1 - e) is just under half the addend's last place, and rounds to exactly half.
void product_near_half_ulp_of_addend(Sampler& sampler, const Operation& /*operation*/,
                                     std::span<Real> x) {
  const int precision = sampler.precision();
  x[2] = sampler.moderate();
  const int depth = sampler.between(precision / 2, precision - 1);
  place_factors(sampler, bit(depth) + 1, bit(depth) - 1, x[2].exponent - precision - 1, x);
}

// A value or a midpoint of the result format, or one of its neighbours in the operand format.
void conversion_near_tie(Sampler& sampler, const Operation& operation, std::span<Real> x) {
  const Format& format = sampler.format();
  const Format& result = *operation.result;
  const int exponent = format.is_integer() || sampler.coin()
                           ? sampler.between(std::max(format.min_exponent, result.min_exponent),
                                             std::min(format.max_exponent, result.max_exponent))
                           : Sampler(result, Random(sampler.next())).result_exponent();
  const int lost = std::max(0, result.min_exponent - exponent);
  const Bits boundary = sampler.significand(std::max(1, result.precision + 1 - lost));
  const Real value = sampler.with_random_sign(at_exponent(whole(boundary), exponent));
  x[0] = sampler.stepped(value, sampler.between(-1, 1));
}

void near_half_integer(Sampler& sampler, const Operation& operation, std::span<Real> x) {
  const int widest = operation.result != nullptr ? operation.result->width : sampler.precision();
  for (Real& operand : x) {
    const Bits halves = sampler.significand(sampler.between(1, sampler.coin() ? 6 : widest + 2));
    const Real value = sampler.with_random_sign(Real::scaled(false, halves, -1));
    operand = sampler.stepped(value, sampler.between(-1, 1));
  }
}

}  // namespace ulpscope::recipe
