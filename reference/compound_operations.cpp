#include "reference/arithmetic_apply.h"
#include "reference/catalogue.h"

namespace ulpscope {
namespace {

using Operands = std::span<const Real>;

Real mul_add(Arithmetic& m, Operands x) { return m.add(m.stored(m.mul(x[0], x[1])), x[2]); }

Real mul_sub_mul(Arithmetic& m, Operands x) {
  const Real left = m.stored(m.mul(x[0], x[1]));
  return m.sub(left, m.stored(m.mul(x[2], x[3])));
}

Real add_sub(Arithmetic& m, Operands x) { return m.sub(m.stored(m.add(x[0], x[1])), x[0]); }
Real second_operand(Arithmetic& /*unused*/, Operands x) { return x[1]; }
Real div_const(Arithmetic& m, Operands x) { return m.div(x[0], Real::scaled(false, 3)); }
Real add_zero(Arithmetic& m, Operands x) { return m.add(x[0], Real::zero()); }

Real self_compare(Arithmetic& /*unused*/, Operands x) {
  return Real::scaled(false, x[0].is_nan() ? 1 : 0);
}

/// Knuth's error term of a + b. It exists to capture rounding, so it has no other true value.
Real two_sum(Arithmetic& m, Operands x) {
  const Real sum = m.stored(m.add(x[0], x[1]));
  const Real b_part = m.stored(m.sub(sum, x[0]));
  const Real a_error = m.stored(m.sub(x[0], m.stored(m.sub(sum, b_part))));
  return m.add(a_error, m.stored(m.sub(x[1], b_part)));
}

Real sequential_dot(Arithmetic& m, Operands x) {
  Real sum = Real::zero();
  for (std::size_t term = 0; term < dot_length; ++term) {
    sum = m.add(m.stored(sum), m.stored(m.mul(x[term], x[dot_length + term])));
  }
  return sum;
}

Real exact_dot(Arithmetic& m, Operands x) {
  const Format& format = m.format();
  const int span_of_products = 2 * (format.max_exponent - format.min_exponent + format.precision);
  BigFloat sum(span_of_products + static_cast<int>(dot_length));
  mpfr_set_zero(sum, 1);
  for (std::size_t term = 0; term < dot_length; ++term) {
    mpfr_fma(sum, SmallFloat(x[term], two_limb_precision),
             SmallFloat(x[dot_length + term], two_limb_precision), sum, MPFR_RNDN);
  }
  SmallFloat result(Real::zero(), two_limb_precision);
  const int ternary = (mpfr_set)(result, sum, MPFR_RNDZ);
  return to_real(result, ternary);
}

Operation pattern(const char* name, std::size_t arity, Formula as_written,
                  Formula in_real_arithmetic = nullptr, const Format* result = nullptr) {
  return {.name = name,
          .family = Family::pattern,
          .arity = arity,
          .formula = as_written,
          .result = result,
          .in_real_arithmetic = in_real_arithmetic};
}

Operation product(const char* name) {
  return {.name = name,
          .family = Family::matrix,
          .arity = 2 * dot_length,
          .formula = sequential_dot,
          .only_operand = &f32,
          .in_real_arithmetic = exact_dot};
}

}  // namespace

std::vector<Operation> compound_operations() {
  return {
      pattern("mul_add", 3, mul_add, by_mpfr<mpfr_fma, 0, 1, 2>),
      pattern("mul_sub_mul", 4, mul_sub_mul, by_mpfr<mpfr_fmms, 0, 1, 2, 3>),
      pattern("add_sub", 2, add_sub, second_operand),
      pattern("div_const", 1, div_const),
      pattern("self_compare", 1, self_compare, nullptr, &boolean),
      pattern("add_zero", 1, add_zero),
      pattern("two_sum", 2, two_sum),
      product("dot"),
      product("matmul"),
  };
}

}  // namespace ulpscope
