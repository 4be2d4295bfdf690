#include "src/judge/replays.h"

namespace ulpscope {
namespace {

using Operands = std::span<const Real>;

constexpr Real real_one = Real::scaled(false, 1);

Real fused(Arithmetic& m, Operands x) { return m.fma(x[0], x[1], x[2]); }

Real unfused(Arithmetic& m, Operands x) { return m.add(m.stored(m.mul(x[0], x[1])), x[2]); }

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

Real times_reciprocal(Arithmetic& m, Operands x) {
  return m.mul(x[0], m.stored(m.div(real_one, x[1])));
}

Real times_flushed_reciprocal(Arithmetic& m, Operands x) {
  const Real divisor = x[1];
  const Real reciprocal = m.div(real_one, divisor);
  return reciprocal.is_below_normal(m.format()) ? m.mul(x[0], Real::zero(divisor.negative))
                                                : m.div(x[0], divisor);
}

Real times_a_third(Arithmetic& m, Operands x) {
  const Format& format = m.format();
  return m.mul(x[0], decode(format, encode(format, m.div(real_one, Real::scaled(false, 3)))));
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

/// Each entry is a formula that a compiler or a chip is known to put in the named operation's
/// place.
Variations rewritten(const Subject& subject,
                     std::initializer_list<std::pair<std::string_view, Formula>> rewrites) {
  Variations found;
  for (const auto& [operation, formula] : rewrites) {
    if (operation == subject.operation->name) {
      found.push_back({[with = formula](Hypothesis& changed) { changed.formula = with; }});
    }
  }
  return found;
}

const Format* narrowing_of(const Subject& subject, Traits seen) {
  return subject.operation->family == Family::matrix ? narrowing_seen(seen) : nullptr;
}

}  // namespace

const Format* narrowing_seen(Traits seen) {
  for (const auto& [trait, format] : {std::pair{Trait::tf32_operands, &tf32},
                                      {Trait::f16_operands, &f16},
                                      {Trait::bf16_operands, &bf16}}) {
    if (seen.contains(trait)) {
      return format;
    }
  }
  return nullptr;
}

namespace replays {

Variations flushed_input(const Subject& /*subject*/, Traits /*seen*/) {
  return {{[](Hypothesis& changed) { changed.departures.flush_inputs = true; }}};
}

Variations flushed_result(const Subject& /*subject*/, Traits /*seen*/) {
  Variations found;
  for (const ResultFlush when : {ResultFlush::after_rounding, ResultFlush::before_rounding}) {
    found.push_back({[when](Hypothesis& changed) { changed.departures.flush_results = when; }});
  }
  return found;
}

Variations unfused_fma(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"fma", unfused}});
}

Variations truncated_product(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"mul_add", truncated}});
}

Variations contraction(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"mul_add", fused},
                             {"mul_sub_mul", left_product_fused},
                             {"mul_sub_mul", right_product_fused},
                             {"dot", fused_dot},
                             {"matmul", fused_dot}});
}

Variations excess_precision(const Subject& subject, Traits /*seen*/) {
  const Family family = subject.operation->family;
  const Format& result = subject.result_format();
  const bool rounds =
      family == Family::arithmetic || is_compound(family) || family == Family::conversion;
  Variations found;
  for (const Format* wider : {&f80, &f64, &f32}) {
    if (rounds && !result.is_integer() && wider->precision > result.precision) {
      found.push_back({[wider](Hypothesis& changed) { changed.departures.intermediate = wider; }});
    }
  }
  return found;
}

Variations reassociation(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"add_sub", second_operand}, {"two_sum", zero}});
}

Variations flushed_reciprocal(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"div", times_flushed_reciprocal}});
}

Variations reciprocal(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"div", times_reciprocal}, {"div_const", times_a_third}});
}

Variations finite_math(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"self_compare", zero}});
}

Variations signed_zero(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"add_zero", first_operand}});
}

Variations saturation(const Subject& subject, Traits /*seen*/) {
  return rewritten(subject, {{"to_e4m3", saturated<e4m3>}, {"to_e5m2", saturated<e5m2>}});
}

Variations narrowed_operands(const Subject& subject, Traits seen) {
  const Format* narrowed = narrowing_of(subject, seen);
  if (narrowed == nullptr) {
    return {};
  }
  return {{[narrowed](Hypothesis& changed) { changed.departures.narrowed = narrowed; }}};
}

Variations truncated_accumulation(const Subject& subject, Traits seen) {
  Variations found;
  for (const TensorCore& core : known_tensor_cores()) {
    if (core.input == narrowing_of(subject, seen)) {
      found.push_back({[&core](Hypothesis& changed) {
        changed.tensor_core = &core;
        changed.causes.insert(Cause::narrowed_operands);
      }});
    }
  }
  return found;
}

Variations missing_rounding_mode(const Subject& subject, Traits /*seen*/) {
  if (subject.rounding == Rounding::nearest) {
    return {};
  }
  return {{[](Hypothesis& changed) { changed.rounding = Rounding::nearest; }}};
}

}  // namespace replays
}  // namespace ulpscope
