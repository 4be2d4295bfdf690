#include "src/sweep/twins.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/quarter_turns.h"
#include "src/sweep/binary64_functions.h"

namespace ulpscope {
namespace {

using filter::Circular;
using filter::FunctionFacts;

FunctionFacts smooth(signed char on_positives, signed char on_negatives) {
  return {-HUGE_VAL, HUGE_VAL, 0, 0, 0, false, false, Circular::no, {on_positives, on_negatives},
          {}};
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
    // CUDA bounds these by 5e-12 from 8 up. No zero but that of j1 at 0 lies below 0.89.
    const auto bessel = weak(swinging(), {0.75, HUGE_VAL}, 0x1p-35, true);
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
        ULPSCOPE_CUDA_TWIN(lgamma, binary64::log_gamma(x),
                           weak(with_poles(), {-24, -2}, 0x1p-44, false)),
        ULPSCOPE_TWIN("j0", j0(x), bessel),
        ULPSCOPE_TWIN("j1", j1(x), bessel),
        ULPSCOPE_TWIN("y0", y0(x), bessel),
        ULPSCOPE_TWIN("y1", y1(x), bessel),
        ULPSCOPE_CUDA_TWIN(rsqrt, 1 / sqrt(x), falling),
        ULPSCOPE_CUDA_TWIN(rcbrt, 1 / cbrt(x), falling),
        ULPSCOPE_CUDA_TWIN(sinpi, binary64::sin_pi(x, 0), in_half_turns()),
        ULPSCOPE_CUDA_TWIN(cospi, binary64::sin_pi(x, 1), in_half_turns()),
        ULPSCOPE_CUDA_TWIN(erfcx, binary64::erfcx(x), falling),
        ULPSCOPE_CUDA_TWIN(erfinv, binary64::erfinv(x), rising),
        ULPSCOPE_CUDA_TWIN(erfcinv, binary64::erfcinv(x), falling),
        ULPSCOPE_CUDA_TWIN(normcdf, binary64::normcdf(x), rising),
        ULPSCOPE_CUDA_TWIN(normcdfinv, binary64::normcdfinv(x), rising),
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
