#pragma once

#include "encoding.h"

// Numbers of about 106 bits, as the sum of two binary64 numbers.
namespace ulpscope {
namespace same {
namespace detail {

/// hi + lo. It is called tidy if lo is within a few ULP of hi, and is loose otherwise.
struct Pair {
  Number hi;
  Number lo;
};

ULPSCOPE_SAME_INLINE Pair as_pair(Number x) { return {x, 0}; }
ULPSCOPE_SAME_INLINE Number rounded(Pair x) { return x.hi + x.lo; }

ULPSCOPE_SAME_INLINE Pair exact_sum(Number a, Number b) {
  const Number sum = a + b;
  const Number of_b = sum - a;
  return {sum, (a - (sum - of_b)) + (b - of_b)};
}

/// Exact if a is a multiple of b's ULP, as it is if |a| >= |b|.
ULPSCOPE_SAME_INLINE Pair ordered_sum(Number a, Number b) {
  const Number sum = a + b;
  return {sum, (a - sum) + b};
}

ULPSCOPE_SAME_INLINE Pair tidied(Pair x) { return ordered_sum(x.hi, x.lo); }

ULPSCOPE_SAME_INLINE Pair exact_product(Number a, Number b) {
  const Number product = a * b;
  return {product, fused(a, b, -product)};
}

/// c + a b, where c less the result is exact. It is if the result lies between c / 2 and 2 c.
ULPSCOPE_SAME_INLINE Pair plus_product(Number c, Number a, Number b) {
  const Number sum = fused(a, b, c);
  return {sum, fused(a, b, c - sum)};
}

/// count * unit + rest, for a whole count and a rest of at most two thirds of a unit.
ULPSCOPE_SAME_INLINE Pair multiple_plus(Number count, Pair unit, Pair rest) {
  const Number sum = fused(count, unit.hi, rest.hi);
  return {sum, (fused(count, unit.hi, -sum) + rest.hi) + fused(count, unit.lo, rest.lo)};
}

/// A step of Horner's rule, c + t rest, under the condition of `plus_product`.
ULPSCOPE_SAME_INLINE Pair horner_step(Pair c, Number t, Number rest) {
  const Pair sum = plus_product(c.hi, t, rest);
  return {sum.hi, sum.lo + c.lo};
}
ULPSCOPE_SAME_INLINE Pair horner_step(Pair c, Number t, Pair rest) {
  const Pair sum = plus_product(c.hi, t, rest.hi);
  return {sum.hi, sum.lo + fused(t, rest.lo, c.lo)};
}

ULPSCOPE_SAME_INLINE Pair operator-(Pair x) { return {-x.hi, -x.lo}; }
ULPSCOPE_SAME_INLINE Pair negated_if(bool negate, Pair x) {
  return {negated_if(negate, x.hi), negated_if(negate, x.lo)};
}
ULPSCOPE_SAME_INLINE Pair chosen(bool first, Pair a, Pair b) {
  return {chosen(first, a.hi, b.hi), chosen(first, a.lo, b.lo)};
}
/// `factor` is a power of two.
ULPSCOPE_SAME_INLINE Pair exactly_times(Pair x, Number factor) {
  return {x.hi * factor, x.lo * factor};
}

// With tidy operands, sums are good to 2^-104 of the larger one, and the rest to 2^-103 of the
// result.

ULPSCOPE_SAME_INLINE Pair operator+(Pair a, Pair b) {
  const Pair sum = exact_sum(a.hi, b.hi);
  return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}
ULPSCOPE_SAME_INLINE Pair operator+(Pair a, Number b) {
  const Pair sum = exact_sum(a.hi, b);
  return ordered_sum(sum.hi, sum.lo + a.lo);
}
ULPSCOPE_SAME_INLINE Pair operator-(Pair a, Pair b) { return a + -b; }
ULPSCOPE_SAME_INLINE Pair operator-(Pair a, Number b) { return a + -b; }

ULPSCOPE_SAME_INLINE Pair operator*(Pair a, Number b) {
  const Pair product = exact_product(a.hi, b);
  return {product.hi, fused(a.lo, b, product.lo)};
}
/// One of the two may be loose.
ULPSCOPE_SAME_INLINE Pair operator*(Pair a, Pair b) {
  const Pair product = a * b.hi;
  return {product.hi, fused(a.hi, b.lo, product.lo)};
}

/// The divisor must be tidy.
ULPSCOPE_SAME_INLINE Pair operator/(Pair a, Pair b) {
  const Number inverse = reciprocal(b.hi);
  const Number quotient = a.hi * inverse;
  return {quotient, (fused(-quotient, b.hi, a.hi) + fused(-quotient, b.lo, a.lo)) * inverse};
}
ULPSCOPE_SAME_INLINE Pair operator/(Pair a, Number b) { return a / as_pair(b); }

/// Of a positive, tidy pair.
ULPSCOPE_SAME_INLINE Pair root(Pair x) {
  const Number near = root(x.hi);
  return {near, (fused(-near, near, x.hi) + x.lo) * reciprocal(near + near)};
}

/// x * factor for any finite x, subnormal results included.
ULPSCOPE_SAME_INLINE Number times_constant(Number x, Pair factor) {
  if (is_zero(x)) {
    return x;
  }
  const Split parts = split(x);
  return scaled(rounded(factor * parts.fraction), parts.power);
}

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
