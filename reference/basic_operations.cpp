#include <algorithm>

#include "reference/arithmetic_apply.h"
#include "reference/catalogue.h"

namespace ulpscope {
namespace {

using Operands = std::span<const Real>;

/// Operations that compute nothing still quiet a signalling NaN and signal (7.2).
Real passed_through(Arithmetic& arithmetic, const Real& value) {
  arithmetic.raise(value.is_signalling() ? flag::invalid : 0);
  return value.quieted();
}

Real reciprocal(Arithmetic& arithmetic, Operands x) {
  return arithmetic.div(Real::scaled(false, 1), x[0]);
}

Real negate(Arithmetic& /*unused*/, Operands x) { return -x[0]; }
Real magnitude(Arithmetic& /*unused*/, Operands x) { return x[0].with_sign(false); }
Real copy_sign(Arithmetic& /*unused*/, Operands x) { return x[0].with_sign(x[1].negative); }

template <bool if_less, bool if_equal, bool if_greater, bool if_unordered>
Real predicate(Arithmetic& arithmetic, Operands x) {
  if (x[0].is_nan() || x[1].is_nan()) {
    // The ordering predicates signal on any NaN, equality only on a signalling one (5.11).
    const bool signals = if_less != if_greater || x[0].is_signalling() || x[1].is_signalling();
    arithmetic.raise(signals ? flag::invalid : 0);
    return Real::scaled(false, if_unordered ? 1 : 0);
  }
  const int order = compare(x[0], x[1]);
  const bool holds =
      (order < 0 && if_less) || (order == 0 && if_equal) || (order > 0 && if_greater);
  return Real::scaled(false, holds ? 1 : 0);
}

template <Rounding rounding>
Real integral(Arithmetic& arithmetic, Operands x) {
  return round_to_integral(passed_through(arithmetic, x[0]), rounding);
}

template <bool signals_inexact>
Real integral_in_current_mode(Arithmetic& arithmetic, Operands x) {
  const Real whole = round_to_integral(passed_through(arithmetic, x[0]), arithmetic.rounding());
  if (signals_inexact && whole.is_finite() && compare(whole, x[0]) != 0) {
    arithmetic.raise(flag::inexact);
  }
  return whole;
}

Real converted(Arithmetic& arithmetic, Operands x) { return passed_through(arithmetic, x[0]); }

Real to_tf32_ties_away(Arithmetic& arithmetic, Operands x) {
  return narrowed_to(tf32, passed_through(arithmetic, x[0]));
}

Operation rounded(const char* name, std::size_t arity, Formula formula) {
  return {.name = name,
          .family = Family::arithmetic,
          .arity = arity,
          .formula = formula,
          .checked_flags = flag::all};
}

Operation exact(const char* name, Family family, std::size_t arity, Formula formula,
                Provider provider = Provider::operators) {
  // C leaves it open whether floor and its like raise inexact (C17 F.10.6).
  return {
      .name = name,
      .family = family,
      .arity = arity,
      .formula = formula,
      .provider = provider,
      .result = family == Family::comparison ? &boolean : nullptr,
      .checked_flags = family == Family::integral ? Flags{flag::all ^ flag::inexact} : flag::all,
      .follows_rounding = false};
}

Operation in_current_mode(const char* name, Formula formula) {
  return {.name = name,
          .family = Family::integral,
          .arity = 1,
          .formula = formula,
          .provider = Provider::c_library,
          .checked_flags = flag::all};
}

Operation conversion(const std::string& prefix, const Format& result, Formula formula,
                     bool follows_rounding = true) {
  // C prescribes no flag of a conversion to an integer that compilers also keep to (C17 F.4).
  return {.name = prefix + std::string(result.name),
          .family = Family::conversion,
          .arity = 1,
          .formula = formula,
          .result = &result,
          .checked_flags = result.is_integer() ? Flags{} : flag::all,
          .follows_rounding = follows_rounding};
}

void add_conversions(std::vector<Operation>& operations) {
  for (const Format* result : all_formats()) {
    operations.push_back(result->is_integer()
                             ? conversion("to_", *result, integral<Rounding::zero>, false)
                             : conversion("to_", *result, converted));
  }
  for (const Format* result : {&i32, &i64, &u32, &u64}) {
    operations.push_back(conversion("rint_to_", *result, converted));
    operations.back().provider = Provider::c_library;
  }
  operations.push_back(conversion("__float_to_", tf32, to_tf32_ties_away, false));
  operations.back().provider = Provider::cuda_library;
  operations.back().only_operand = &f32;
}

}  // namespace

std::vector<Operation> basic_operations() {
  using enum Family;
  constexpr auto libm = Provider::c_library;
  std::vector<Operation> operations{
      rounded("add", 2, by_mpfr<mpfr_add, 0, 1>),
      rounded("sub", 2, by_mpfr<mpfr_sub, 0, 1>),
      rounded("mul", 2, by_mpfr<mpfr_mul, 0, 1>),
      rounded("div", 2, by_mpfr<mpfr_div, 0, 1>),
      rounded("sqrt", 1, by_mpfr<mpfr_sqrt, 0>),
      rounded("fma", 3, by_mpfr<fused_multiply_add, 0, 1, 2>),
      rounded("rcp", 1, reciprocal),
      exact("remainder", arithmetic, 2, by_mpfr<mpfr_remainder, 0, 1>, libm),
      exact("fmod", arithmetic, 2, by_mpfr<mpfr_fmod, 0, 1>, libm),
      exact("neg", sign, 1, negate),
      exact("abs", sign, 1, magnitude),
      exact("copysign", sign, 2, copy_sign, libm),
      // minimumNumber and maximumNumber of IEEE 754-2019, 9.6.
      exact("fmin", selection, 2, by_mpfr<mpfr_min, 0, 1>, libm),
      exact("fmax", selection, 2, by_mpfr<mpfr_max, 0, 1>, libm),
      exact("equal", comparison, 2, predicate<false, true, false, false>),
      exact("not_equal", comparison, 2, predicate<true, false, true, true>),
      exact("less", comparison, 2, predicate<true, false, false, false>),
      exact("less_equal", comparison, 2, predicate<true, true, false, false>),
      exact("greater", comparison, 2, predicate<false, false, true, false>),
      exact("greater_equal", comparison, 2, predicate<false, true, true, false>),
      exact("floor", Family::integral, 1, ulpscope::integral<Rounding::down>, libm),
      exact("ceil", Family::integral, 1, ulpscope::integral<Rounding::up>, libm),
      exact("trunc", Family::integral, 1, ulpscope::integral<Rounding::zero>, libm),
      exact("round", Family::integral, 1, ulpscope::integral<Rounding::away>, libm),
      in_current_mode("rint", integral_in_current_mode<true>),
      in_current_mode("nearbyint", integral_in_current_mode<false>),
  };
  add_conversions(operations);
  return operations;
}

}  // namespace ulpscope
