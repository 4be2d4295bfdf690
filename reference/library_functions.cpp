#include <algorithm>

#include "reference/arithmetic_apply.h"
#include "reference/catalogue.h"
#include "reference/precise.h"
#include "reference/special_functions.h"

namespace ulpscope {
namespace {

using Operands = std::span<const Real>;

/// A formula together with the number of operands that it takes.
struct Function {
  std::size_t arity;
  Formula formula;
  PreciseFormula precise = nullptr;
};

struct Row {
  Operation operation;
  PreciseFormula precise;
};

template <auto function>
constexpr Function unary{1, by_mpfr<function, 0>, precisely<function, 0>};
template <auto function>
constexpr Function binary{2, by_mpfr<function, 0, 1>, precisely<function, 0, 1>};
template <auto function>
constexpr Function ternary{3, by_mpfr<function, 0, 1, 2>, precisely<function, 0, 1, 2>};
template <auto function>
constexpr Function quaternary{4, by_mpfr<function, 0, 1, 2, 3>, precisely<function, 0, 1, 2, 3>};

Real next_after(Arithmetic& arithmetic, Operands x) {
  if (x[0].is_nan() || x[1].is_nan()) {
    return arithmetic.add(x[0], x[1]);
  }
  const int order = compare(x[0], x[1]);
  if (order == 0) {
    return x[1];
  }
  const Format& format = arithmetic.format();
  const bool negative = x[0].is_zero() ? x[1].negative : x[0].negative;
  const Bits steps = steps_from_zero(format, encode(format, x[0]));
  return decode(format,
                from_steps(format, negative, (order < 0) != negative ? steps + 1 : steps - 1));
}

/// Operands share one format, so the power comes as a number and is truncated and clamped.
Real load_exponent(Arithmetic& /*unused*/, Operands x) {
  constexpr double limit = 40000;
  const double power = x[1].is_nan() ? 0 : std::clamp(to_double(x[1]), -limit, limit);
  Real scaled = x[0].quieted();
  scaled.exponent += scaled.is_finite_nonzero() ? static_cast<int>(power) : 0;
  return scaled;
}

Real frexp_fraction(Arithmetic& /*unused*/, Operands x) {
  Real fraction = x[0].quieted();
  fraction.exponent = fraction.is_finite_nonzero() ? -1 : 0;
  return fraction;
}

Real modf_fraction(Arithmetic& arithmetic, Operands x) {
  return x[0].is_infinite() ? Real::zero(x[0].negative) : arithmetic.apply(mpfr_frac, x[0]);
}

Row c_function(const char* name, Function function, Interval usual = {}, unsigned cost = 1) {
  return {{.name = name,
           .family = Family::library,
           .arity = function.arity,
           .formula = function.formula,
           .provider = Provider::c_library,
           .usual = usual,
           .relative_cost = cost},
          function.precise};
}

Row cuda_function(const char* name, Function function, Interval usual = {}, unsigned cost = 1) {
  auto row = c_function(name, function, usual, cost);
  row.operation.provider = Provider::cuda_library;
  return row;
}

Row intrinsic(const char* name, Function function, Interval usual = {}) {
  auto row = cuda_function(name, function, usual);
  row.operation.family = Family::intrinsic;
  row.operation.only_operand = &f32;
  return row;
}

std::vector<Row> all_rows() {
  constexpr Interval unit{-1, 1};
  constexpr Interval positive{0, 4};
  constexpr Interval circle{-3.15, 3.15};
  return {
      c_function("exp", unary<mpfr_exp>, {-90, 90}),
      c_function("exp2", unary<mpfr_exp2>, {-130, 130}),
      c_function("exp10", unary<mpfr_exp10>, {-40, 40}),
      c_function("expm1", unary<mpfr_expm1>),
      c_function("log", unary<mpfr_log>, positive),
      c_function("log2", unary<mpfr_log2>, positive),
      c_function("log10", unary<mpfr_log10>, positive),
      c_function("log1p", unary<mpfr_log1p>, {-1, 3}),
      c_function("pow", binary<mpfr_pow>, {0, 10}),
      c_function("cbrt", unary<mpfr_cbrt>),
      c_function("hypot", binary<mpfr_hypot>),
      c_function("sin", unary<mpfr_sin>),
      c_function("cos", unary<mpfr_cos>),
      c_function("tan", unary<mpfr_tan>),
      c_function("asin", unary<mpfr_asin>, unit),
      c_function("acos", unary<mpfr_acos>, unit),
      c_function("atan", unary<mpfr_atan>),
      c_function("atan2", binary<mpfr_atan2>),
      c_function("sinh", unary<mpfr_sinh>),
      c_function("cosh", unary<mpfr_cosh>),
      c_function("tanh", unary<mpfr_tanh>, {-5, 5}),
      c_function("asinh", unary<mpfr_asinh>),
      c_function("acosh", unary<mpfr_acosh>, {1, 5}),
      c_function("atanh", unary<mpfr_atanh>, unit),
      c_function("erf", unary<mpfr_erf>, {-4, 4}),
      c_function("erfc", unary<mpfr_erfc>, {-2, 10}, 2),
      c_function("tgamma", unary<mpfr_gamma>, {-35, 35}, 2),
      c_function("lgamma", unary<special::lgamma>, {-10, 10}, 2),
      c_function("j0", unary<mpfr_j0>, {-20, 20}, 2),
      c_function("j1", unary<special::j1>, {-20, 20}, 2),
      c_function("y0", unary<mpfr_y0>, {0, 20}, 4),
      c_function("y1", unary<mpfr_y1>, {0, 20}, 4),
      c_function("fdim", binary<mpfr_dim>),
      c_function("logb", unary<special::logb>),
      c_function("nextafter", {2, next_after}),
      c_function("ldexp", {2, load_exponent}, {-1100, 1100}),
      c_function("frexp", {1, frexp_fraction}),
      c_function("modf", {1, modf_fraction}),

      cuda_function("rsqrt", unary<special::rsqrt>, positive),
      cuda_function("rcbrt", unary<special::rcbrt>),
      cuda_function("sinpi", unary<mpfr_sinpi>),
      cuda_function("cospi", unary<mpfr_cospi>),
      cuda_function("rhypot", binary<special::rhypot>),
      cuda_function("norm3d", ternary<special::norm3d>),
      cuda_function("rnorm3d", ternary<special::rnorm3d>),
      cuda_function("norm4d", quaternary<special::norm4d>),
      cuda_function("rnorm4d", quaternary<special::rnorm4d>),
      cuda_function("erfcx", unary<special::erfcx>, {-9, 20}, 4),
      cuda_function("erfinv", unary<special::erfinv>, unit, 4),
      cuda_function("erfcinv", unary<special::erfcinv>, {0, 2}, 4),
      cuda_function("normcdf", unary<special::normcdf>, {-14, 6}, 4),
      cuda_function("normcdfinv", unary<special::normcdfinv>, {0, 1}, 4),
      cuda_function("cyl_bessel_i0", unary<special::cyl_bessel_i0>, {-20, 20}, 4),
      cuda_function("cyl_bessel_i1", unary<special::cyl_bessel_i1>, {-20, 20}, 4),

      intrinsic("__fdividef", binary<mpfr_div>),
      intrinsic("__frsqrt_rn", unary<special::rsqrt>, positive),
      intrinsic("__expf", unary<mpfr_exp>, {-90, 90}),
      intrinsic("__exp10f", unary<mpfr_exp10>, {-40, 40}),
      intrinsic("__logf", unary<mpfr_log>, positive),
      intrinsic("__log2f", unary<mpfr_log2>, positive),
      intrinsic("__log10f", unary<mpfr_log10>, positive),
      intrinsic("__sinf", unary<mpfr_sin>, circle),
      intrinsic("__cosf", unary<mpfr_cos>, circle),
      intrinsic("__tanf", unary<mpfr_tan>, circle),
      intrinsic("__tanhf", unary<mpfr_tanh>, {-5, 5}),
      intrinsic("__powf", binary<mpfr_pow>, {0, 10}),
  };
}

}  // namespace

std::vector<Operation> library_functions() {
  std::vector<Operation> operations;
  std::ranges::transform(all_rows(), std::back_inserter(operations), &Row::operation);
  return operations;
}

PreciseFormula precise_library_formula(std::string_view name) {
  static const auto rows = all_rows();
  const auto found =
      std::ranges::find_if(rows, [&](const Row& row) { return row.operation.name == name; });
  return found == rows.end() ? nullptr : found->precise;
}

}  // namespace ulpscope
