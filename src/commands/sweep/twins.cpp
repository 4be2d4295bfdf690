#include "src/commands/sweep/twins.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "reference/quarter_turns.h"
#include "src/commands/sweep/binary64_functions.h"

namespace ulpscope::sweep {
namespace {

using filter::Circular;
using filter::FunctionFacts;

FunctionFacts smooth(signed char on_positives, signed char on_negatives) {
  return {-HUGE_VAL, HUGE_VAL, 0, 0, 0, false, false, Circular::no, 0, {on_positives, on_negatives},
          {},        {}};
}

/// Below 2^9 a segment spans less than 1/32, which cannot hide a swing between the twin's values.
constexpr double swing_limit = 512;

FunctionFacts swinging(Circular circular = Circular::no) {
  auto facts = smooth(0, 0);
  facts.smooth_low = -swing_limit;
  facts.smooth_high = swing_limit;
  facts.circular = circular;
  for (int binade = 0; circular != Circular::no && binade < 128; ++binade) {
    std::ranges::copy(quarter_turns_in(binade - f32.fraction_bits), facts.quarter_turns[binade]);
  }
  return facts;
}

FunctionFacts in_half_turns() {
  auto facts = swinging();
  facts.is_constant_on_evens = true;
  return facts;
}

FunctionFacts with_poles() {
  auto facts = smooth(0, 0);
  facts.is_constant_on_evens = true;
  facts.smooth_low = -swing_limit;
  return facts;
}

FunctionFacts weak(FunctionFacts facts, Interval where, double error) {
  facts.weak_low = where.low;
  facts.weak_high = where.high;
  facts.weak_error = error;
  return facts;
}

FunctionFacts beside_half(FunctionFacts facts, signed char side) {
  facts.beside_half = side;
  return facts;
}

/// The modulus is DLMF 10.18.17. The phase grows as 2 / (pi x) over its square (10.18.8).
filter::HankelSeries hankel_series(int order) {
  constexpr int terms = filter::HankelSeries::terms;
  constexpr double two_over_pi = 2 / std::numbers::pi;
  std::array<double, terms + 1> square{1};
  std::array<double, terms + 1> inverse{1};
  filter::HankelSeries series{};
  for (int term = 1; term <= terms; ++term) {
    const double odd = 2 * term - 1;
    square[term] = square[term - 1] * odd * (4 * order * order - odd * odd) / (8 * term);
    for (int lower = 0; lower < term; ++lower) {
      inverse[term] -= inverse[lower] * square[term - lower];
    }
    series.square[term - 1] = two_over_pi * square[term - 1];
    series.lag[term - 1] = -two_over_pi * inverse[term] / odd;
  }
  return series;
}

FunctionFacts bessel(Circular which) {
  // No zero but that of j1 at 0 lies below 0.89.
  auto facts = weak(swinging(which), {0.75, HUGE_VAL}, 0);
  facts.is_bessel = true;
  facts.hankel = hankel_series(which == Circular::j1 || which == Circular::y1 ? 1 : 0);
  facts.smooth_high = filter::HankelSeries::least_argument;
  // The second kind is all NaN below zero.
  facts.smooth_low =
      which == Circular::j0 || which == Circular::j1 ? -facts.smooth_high : -HUGE_VAL;
  return facts;
}

#define ULPSCOPE_TWIN(name, expression, facts)                              \
  Twin {                                                                    \
    name, [](double x) -> double { return expression; }, #expression, facts \
  }
#define ULPSCOPE_CUDA_TWIN(name, on_host, facts)                          \
  Twin {                                                                  \
    #name, [](double x) -> double { return on_host; }, #name "(x)", facts \
  }

const std::vector<Twin>& all_twins() {
  static const std::vector<Twin> twins = [] {
    const auto rising = smooth(1, -1);
    const auto falling = smooth(-1, 1);

    return std::vector{
        ULPSCOPE_TWIN("sqrt", sqrt(x), rising),
        ULPSCOPE_TWIN("rcp", 1 / x, falling),
        ULPSCOPE_TWIN("cbrt", cbrt(x), rising),
        ULPSCOPE_TWIN("exp", exp(x), rising),
        ULPSCOPE_TWIN("exp2", exp2(x), rising),
        ULPSCOPE_TWIN("exp10", exp10(x), rising),
        ULPSCOPE_TWIN("expm1", expm1(x), rising),
        ULPSCOPE_TWIN("log", log(x), rising),
        ULPSCOPE_TWIN("log2", log2(x), rising),
        ULPSCOPE_TWIN("log10", log10(x), rising),
        ULPSCOPE_TWIN("log1p", log1p(x), rising),
        ULPSCOPE_TWIN("sin", sin(x), swinging(Circular::sine)),
        ULPSCOPE_TWIN("cos", cos(x), swinging(Circular::cosine)),
        ULPSCOPE_TWIN("tan", tan(x), swinging(Circular::tangent)),
        ULPSCOPE_TWIN("asin", asin(x), rising),
        ULPSCOPE_TWIN("acos", acos(x), falling),
        ULPSCOPE_TWIN("atan", atan(x), rising),
        ULPSCOPE_TWIN("sinh", sinh(x), rising),
        ULPSCOPE_TWIN("cosh", cosh(x), smooth(1, 1)),
        ULPSCOPE_TWIN("tanh", tanh(x), rising),
        ULPSCOPE_TWIN("asinh", asinh(x), rising),
        ULPSCOPE_TWIN("acosh", acosh(x), rising),
        ULPSCOPE_TWIN("atanh", atanh(x), rising),
        ULPSCOPE_TWIN("erf", erf(x), rising),
        ULPSCOPE_TWIN("erfc", erfc(x), falling),
        ULPSCOPE_TWIN("tgamma", tgamma(x), with_poles()),
        ULPSCOPE_CUDA_TWIN(lgamma, binary64::log_gamma(x), weak(with_poles(), {-24, -2}, 0x1p-44)),
        ULPSCOPE_TWIN("j0", j0(x), bessel(Circular::j0)),
        ULPSCOPE_TWIN("j1", j1(x), beside_half(bessel(Circular::j1), -1)),
        ULPSCOPE_TWIN("y0", y0(x), bessel(Circular::y0)),
        ULPSCOPE_TWIN("y1", y1(x), bessel(Circular::y1)),
        ULPSCOPE_CUDA_TWIN(rsqrt, 1 / sqrt(x), falling),
        ULPSCOPE_CUDA_TWIN(rcbrt, 1 / cbrt(x), falling),
        ULPSCOPE_CUDA_TWIN(sinpi, binary64::sin_pi(x, 0), in_half_turns()),
        ULPSCOPE_CUDA_TWIN(cospi, binary64::sin_pi(x, 1), in_half_turns()),
        ULPSCOPE_CUDA_TWIN(erfcx, binary64::erfcx(x), falling),
        ULPSCOPE_CUDA_TWIN(erfinv, binary64::erfinv(x), rising),
        ULPSCOPE_CUDA_TWIN(erfcinv, binary64::erfcinv(x), falling),
        ULPSCOPE_CUDA_TWIN(normcdf, binary64::normcdf(x), rising),
        ULPSCOPE_CUDA_TWIN(normcdfinv, binary64::normcdfinv(x), rising),
        ULPSCOPE_CUDA_TWIN(cyl_bessel_i0, binary64::modified_bessel(x, 0), smooth(1, 1)),
        ULPSCOPE_CUDA_TWIN(cyl_bessel_i1, binary64::modified_bessel(x, 1), beside_half(rising, 1)),
    };
  }();
  return twins;
}

}  // namespace

const Twin* twin_of(const Operation& operation) {
  const auto found = std::ranges::find_if(all_twins(), [&](const Twin& twin) {
    return find_operation(twin.name)->formula == operation.formula;
  });
  return found == all_twins().end() ? nullptr : &*found;
}

const Twin* twin_for(const Subject& subject) {
  return *subject.format == f32 && subject.rounding == Rounding::nearest
             ? twin_of(*subject.operation)
             : nullptr;
}

int direction_of(const Subject& subject, bool negative) {
  const Twin* twin = twin_of(*subject.operation);
  if (twin == nullptr) {
    return 0;
  }
  return twin->facts.direction[negative ? 1 : 0];
}

}  // namespace ulpscope::sweep
