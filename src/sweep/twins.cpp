#include "src/sweep/twins.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "reference/evaluate.h"
#include "reference/quarter_turns.h"

namespace ulpscope {
namespace {

using filter::Circular;
using filter::FunctionFacts;

/// Where the C library has nothing, MPFR is the twin: slow, but needed at few points.
double by_reference(const char* name, double x) {
  return to_double(
      evaluate({find_operation(name), &f64}, std::array{encode(f64, from_double(x))}).exact);
}

/// sin(pi (x + quarters / 2)), with the zeros' signs of IEEE 754 9.2.1. Every step but the last is
/// exact.
double sin_pi(double x, int quarters) {
  const double reduced = std::abs(x) < 0x1p53 ? x - 2 * std::rint(x / 2) : x - x;
  const double halves = std::rint(2 * reduced);
  if (std::isnan(reduced)) {
    return reduced;
  }
  const double angle = (reduced - halves / 2) * std::numbers::pi;
  const int quadrant = static_cast<int>(halves) + quarters;
  const double value = (quadrant & 1) != 0 ? std::cos(angle) : std::sin(angle);
  return value == 0            ? (quarters == 0 ? std::copysign(0.0, x) : 0.0)
         : (quadrant & 2) != 0 ? -value
                               : value;
}

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

FunctionFacts smooth(signed char on_positives, signed char on_negatives) {
  return {-HUGE_VAL, HUGE_VAL, 0, 0, 0, false, Circular::no, {on_positives, on_negatives}, {}};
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

FunctionFacts with_poles() {
  auto facts = smooth(0, 0);
  facts.smooth_low = -swing_limit;
  return facts;
}

FunctionFacts weak(FunctionFacts facts, Interval where, double error, bool decays) {
  facts.weak_low = where.low;
  facts.weak_high = where.high;
  facts.weak_error = error;
  facts.decays = decays;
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
    const auto bessel = weak(swinging(), {-HUGE_VAL, HUGE_VAL}, 0x1p-44, true);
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
        ULPSCOPE_CUDA_TWIN(lgamma, log_gamma(x),
                           weak(with_poles(), {-23.0001, -2.2637}, 0x1p-44, false)),
        ULPSCOPE_TWIN("j0", j0(x), bessel),
        ULPSCOPE_TWIN("j1", j1(x), bessel),
        ULPSCOPE_TWIN("y0", y0(x), bessel),
        ULPSCOPE_TWIN("y1", y1(x), bessel),
        ULPSCOPE_CUDA_TWIN(rsqrt, 1 / sqrt(x), falling),
        ULPSCOPE_CUDA_TWIN(rcbrt, 1 / cbrt(x), falling),
        ULPSCOPE_CUDA_TWIN(sinpi, sin_pi(x, 0), swinging()),
        ULPSCOPE_CUDA_TWIN(cospi, sin_pi(x, 1), swinging()),
        ULPSCOPE_CUDA_TWIN(erfcx, by_reference("erfcx", x), falling),
        ULPSCOPE_CUDA_TWIN(erfinv, by_reference("erfinv", x), rising),
        ULPSCOPE_CUDA_TWIN(erfcinv, by_reference("erfcinv", x), falling),
        ULPSCOPE_CUDA_TWIN(normcdf, by_reference("normcdf", x), rising),
        ULPSCOPE_CUDA_TWIN(normcdfinv, by_reference("normcdfinv", x), rising),
    };
  }();
  return twins;
}

/// An intrinsic has the twin of the function that it approximates.
const Twin* twin_of(const Operation& operation) {
  const auto found = std::ranges::find_if(all_twins(), [&](const Twin& twin) {
    return find_operation(twin.name)->formula == operation.formula;
  });
  return found == all_twins().end() ? nullptr : &*found;
}

}  // namespace

DeviceJudge Twin::device_judge() const {
  return {DeviceJudge::Kind::sweep, on_gpu, static_cast<int>(facts.circular),
          facts.direction[0] != 0};
}

const Twin* twin_for(const Subject& subject) {
  return *subject.format == f32 && subject.rounding == Rounding::nearest
             ? twin_of(*subject.operation)
             : nullptr;
}

int direction_of(const Subject& subject, bool negative) {
  const Twin* twin = twin_of(*subject.operation);
  return twin == nullptr ? 0 : twin->facts.direction[negative ? 1 : 0];
}

}  // namespace ulpscope
