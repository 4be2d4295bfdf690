#include "src/judge/rewrites.h"

#include <map>

namespace ulpscope {
namespace {

using Operands = std::span<const Real>;

constexpr Real one = Real::scaled(false, 1);

Real fused(Arithmetic& m, Operands x) { return m.fma(x[0], x[1], x[2]); }

/// The multiply-add of compute capability 1.x.
Real truncated(Arithmetic& m, Operands x) {
  const Real& c = x[2];
  Real product = m.mul(x[0], x[1]);
  if (m.loaded(c).is_zero() || !product.is_finite_nonzero()) {
    return m.add(m.stored(product), c);
  }
  product.significand &= ~low_bits(128 - m.format().precision);
  product.sticky = false;
  // In two factors, since a product below the normal range is not flushed.
  const int half = product.exponent / 2;
  product.exponent -= half;
  return m.fma(product, Real::scaled(false, 1, half), c);
}

Real left_product_fused(Arithmetic& m, Operands x) {
  return m.fma(x[0], x[1], -m.stored(m.mul(x[2], x[3])));
}

Real right_product_fused(Arithmetic& m, Operands x) {
  return m.fma(-x[2], x[3], m.stored(m.mul(x[0], x[1])));
}

Real fused_dot(Arithmetic& m, Operands x) {
  Real sum = Real::zero();
  for (std::size_t term = 0; term < dot_length; ++term) {
    sum = m.fma(x[term], x[dot_length + term], m.stored(sum));
  }
  return sum;
}

Real times_reciprocal(Arithmetic& m, Operands x) { return m.mul(x[0], m.stored(m.div(one, x[1]))); }

Real times_flushed_reciprocal(Arithmetic& m, Operands x) {
  const Real divisor = x[1];
  const Real reciprocal = m.div(one, divisor);
  return reciprocal.is_below_normal(m.format()) ? m.mul(x[0], Real::zero(divisor.negative))
                                                : m.div(x[0], divisor);
}

Real times_a_third(Arithmetic& m, Operands x) {
  const Format& format = m.format();
  return m.mul(x[0], decode(format, encode(format, m.div(one, Real::scaled(false, 3)))));
}

Real first_operand(Arithmetic& /*unused*/, Operands x) { return x[0]; }
Real second_operand(Arithmetic& /*unused*/, Operands x) { return x[1]; }
Real zero(Arithmetic& /*unused*/, Operands /*unused*/) { return Real::zero(); }

template <const Format& result>
Real saturated(Arithmetic& /*unused*/, Operands x) {
  const Real limit = extreme_value(result);
  const bool beyond = !x[0].is_nan() && compare(x[0].with_sign(false), limit) > 0;
  return beyond ? limit.with_sign(x[0].negative) : x[0];
}

}  // namespace

std::vector<Rewrite> rewrites_of(const Subject& subject) {
  using enum Cause;
  static const std::map<std::string, std::vector<Rewrite>> rewrites{
      {"mul_add", {{contraction, fused}, {truncated_product, truncated}}},
      {"mul_sub_mul", {{contraction, left_product_fused}, {contraction, right_product_fused}}},
      {"dot", {{contraction, fused_dot}}},
      {"matmul", {{contraction, fused_dot}}},
      {"div", {{flushed_reciprocal, times_flushed_reciprocal}, {reciprocal, times_reciprocal}}},
      {"div_const", {{reciprocal, times_a_third}}},
      {"add_sub", {{reassociation, second_operand}}},
      {"two_sum", {{reassociation, zero}}},
      {"self_compare", {{finite_math, zero}}},
      {"add_zero", {{signed_zero, first_operand}}},
      {"to_e4m3", {{saturation, saturated<e4m3>}}},
      {"to_e5m2", {{saturation, saturated<e5m2>}}},
  };
  const auto found = rewrites.find(subject.operation->name);
  return found == rewrites.end() ? std::vector<Rewrite>{} : found->second;
}

}  // namespace ulpscope
