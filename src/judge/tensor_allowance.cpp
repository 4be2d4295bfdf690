#include "src/judge/tensor_allowance.h"

#include <algorithm>
#include <cmath>

#include "reference/arithmetic.h"
#include "reference/exact_sum.h"
#include "reference/measures.h"

namespace ulpscope {
namespace {

/// The fewest fraction bits that any tensor core is known to keep of a sum of FP8 products.
constexpr int kept_of_fp8 = 13;

struct Terms {
  Real exact;
  double scale =
      0;  // |c| + sum of |a||b|, with no factor below the normal range, as it is aligned.
  double flushable = 0;  // The sum of |a||b| over products with a subnormal factor.
  bool are_ordinary = true;
};

double magnitude(const Real& value) { return std::abs(to_double(value)); }

bool is_normal(const Format& format, const Real& value) {
  return value.is_finite_nonzero() && !value.is_below_normal(format);
}

Terms terms_of(const MmaForm& form, std::span<const Real> a, std::span<const Real> b,
               const Real& c) {
  const Format& input = *form.input;
  const double least = input.is_integer() ? 0 : std::ldexp(1.0, input.min_exponent);
  Terms terms{{}, magnitude(c), 0, c.is_zero() || is_normal(*form.accumulator, c)};
  ExactSum sum;
  sum.add(c);
  for (std::size_t index = 0; index < a.size(); ++index) {
    sum.add_product(a[index], b[index]);
    const double first = magnitude(a[index]);
    const double second = magnitude(b[index]);
    terms.scale += std::max(first, least) * std::max(second, least);
    terms.flushable += std::min(first, second) < least ? first * second : 0;
    terms.are_ordinary =
        terms.are_ordinary && is_normal(input, a[index]) && is_normal(input, b[index]);
  }
  terms.exact = sum.value();
  return terms;
}

}  // namespace

bool may_depart_from_model(const TensorCore* core, const MmaForm& form, std::span<const Real> a,
                           std::span<const Real> b, const Real& c, Bits got) {
  const Backing backing = core != nullptr ? core->evidence.backing : Backing::none;
  if (backing == Backing::all_values) {
    return false;
  }
  const Format& format = *form.accumulator;
  const Terms terms = terms_of(form, a, b, c);
  const Real result = decode(format, got);
  const double largest = magnitude(extreme_value(format));
  if (format.is_integer()) {
    // Sums of integers are exact. Only the point at which they are clamped is left open.
    return form.saturates && terms.scale > largest;
  }
  if (!terms.exact.is_finite()) {
    // Flushing a factor of an infinity, or overflowing beside one, gives NaN.
    return result.is_nan() ||
           (terms.exact.is_infinite() && same_value(format, got, encode(format, terms.exact)));
  }
  // Each term may be cut twice over, at a place that its unnormalised exponent decides.
  const int kept =
      std::min(format.fraction_bits, form.input->width == 8 ? kept_of_fp8 : format.fraction_bits);
  const double least_normal = std::ldexp(1.0, format.min_exponent);
  const auto count = static_cast<double>(a.size() + 1);
  const double allowed =
      count * (std::ldexp(terms.scale, 1 - kept) + least_normal) + terms.flushable;
  if (terms.scale + allowed >= largest) {
    return !result.is_finite() || !std::isfinite(allowed) || magnitude(result) == largest ||
           scaled_difference(result, terms.exact) <= allowed;
  }
  const bool is_ordinary = terms.are_ordinary && magnitude(terms.exact) >= allowed;
  if (backing == Backing::ordinary_values && is_ordinary) {
    return false;
  }
  return result.is_finite() && scaled_difference(result, terms.exact) <= allowed;
}

bool may_depart_from_model(const TensorCore* core, const MmaForm& form,
                           std::span<const Word> operands, Bits got) {
  std::vector<Real> factors(operands.size() - 1);
  std::ranges::transform(operands.first(factors.size()), factors.begin(),
                         [&](Word bits) { return decode(*form.input, bits); });
  const auto length = factors.size() / 2;
  return may_depart_from_model(core, form, std::span(factors).first(length),
                               std::span(factors).last(length),
                               decode(*form.accumulator, operands.back()), got);
}

bool product_may_depart_from_model(int capability, const Format& narrowed,
                                   std::span<const Bits> operands, Bits got) {
  const MmaForm form{Instruction::mma_sync, &narrowed, &f32};
  std::vector<Real> factors(operands.size());
  std::ranges::transform(operands, factors.begin(),
                         [&](Bits bits) { return narrowed_to(narrowed, decode(f32, bits)); });
  const auto length = factors.size() / 2;
  return may_depart_from_model(find_tensor_core(capability, form), form,
                               std::span(factors).first(length), std::span(factors).last(length),
                               Real::zero(), got);
}

}  // namespace ulpscope
