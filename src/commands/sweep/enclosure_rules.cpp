#include "src/commands/sweep/enclosure_rules.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/text.h"

namespace ulpscope::filter {
namespace {

#define ULPSCOPE_RULE(name, ...)                                                         \
  sweep::EnclosureRule {                                                                 \
    name,                                                                                \
        []([[maybe_unused]] const Grid& grid, Enclosure a, [[maybe_unused]] Enclosure b, \
           [[maybe_unused]] Enclosure c) -> Enclosure { return __VA_ARGS__; },           \
        #__VA_ARGS__                                                                     \
  }

/// CUDA documents at most 2 ULP of binary64 for pow, atan2 and hypot.
const std::array enclosure_rules{
    ULPSCOPE_RULE("add", sum(grid, a, b)),
    ULPSCOPE_RULE("sub", difference(grid, a, b)),
    ULPSCOPE_RULE("mul", product(a, b)),
    ULPSCOPE_RULE("div", quotient(a, b)),
    ULPSCOPE_RULE("sqrt", root(a)),
    ULPSCOPE_RULE("rcp", quotient(point(1), a)),
    ULPSCOPE_RULE("fma", sum(grid, product(a, b), c)),
    ULPSCOPE_RULE("fmod", if_points(a, b, fmod(a.low, b.low))),
    ULPSCOPE_RULE("remainder", if_points(a, b, remainder(a.low, b.low))),
    ULPSCOPE_RULE("fdim", positive_difference(grid, a, b)),
    ULPSCOPE_RULE("neg", negated(a)),
    ULPSCOPE_RULE("abs", with_sign_of(a, point(1))),
    ULPSCOPE_RULE("copysign", with_sign_of(a, b)),
    ULPSCOPE_RULE("fmax", maximum(a, b)),
    ULPSCOPE_RULE("fmin", negated(maximum(negated(a), negated(b)))),
    ULPSCOPE_RULE("equal", predicate<false, true, false, false>(a, b)),
    ULPSCOPE_RULE("not_equal", predicate<true, false, true, true>(a, b)),
    ULPSCOPE_RULE("less", predicate<true, false, false, false>(a, b)),
    ULPSCOPE_RULE("less_equal", predicate<true, true, false, false>(a, b)),
    ULPSCOPE_RULE("greater", predicate<false, false, true, false>(a, b)),
    ULPSCOPE_RULE("greater_equal", predicate<false, true, true, false>(a, b)),
    ULPSCOPE_RULE("floor", integral(Toward::down, a)),
    ULPSCOPE_RULE("ceil", integral(Toward::up, a)),
    ULPSCOPE_RULE("trunc", integral(Toward::zero, a)),
    ULPSCOPE_RULE("round", a.inner() >= 0x1p52
                               ? integral(Toward::zero, a)
                               : integral(Toward::zero, sum(a, with_sign_of(point(0.5), a)))),
    ULPSCOPE_RULE("rint", integral(grid.toward, a)),
    ULPSCOPE_RULE("nearbyint", integral(grid.toward, a)),
    ULPSCOPE_RULE("to_f32", a),
    ULPSCOPE_RULE("__float_to_tf32",
                  stored(grid.rounding(Toward::nearest), product(a, point(1 + 0x1p-28)))),
    ULPSCOPE_RULE("mul_add", sum(grid, stored(grid, product(a, b)), c)),
    ULPSCOPE_RULE("add_sub", difference(grid, stored(grid, sum(grid, a, b)), a)),
    ULPSCOPE_RULE("div_const", quotient(a, point(3))),
    ULPSCOPE_RULE("self_compare", predicate<false, false, false, true>(a, a)),
    ULPSCOPE_RULE("add_zero", sum(grid, a, point(0))),
    ULPSCOPE_RULE("two_sum", error_of_sum(grid, a, b)),
    ULPSCOPE_RULE("logb", if_points(a, a, logb(a.low))),
    ULPSCOPE_RULE("frexp", if_points(a, a, [](double x, int e) { return frexp(x, &e); }(a.low, 0))),
    ULPSCOPE_RULE("modf",
                  if_points(a, a, [](double x, double w) { return modf(x, &w); }(a.low, 0))),
    ULPSCOPE_RULE("pow", power([](double x, double y) { return pow(x, y); }, a, b)),
    ULPSCOPE_RULE("atan2", of_pair([](double x, double y) { return atan2(x, y); }, a, b)),
    ULPSCOPE_RULE("hypot", of_pair([](double x, double y) { return hypot(x, y); }, a, b)),
    ULPSCOPE_RULE("rhypot", of_pair([](double x, double y) { return 1 / hypot(x, y); }, a, b)),
};

#undef ULPSCOPE_RULE

}  // namespace
}  // namespace ulpscope::filter

namespace ulpscope::sweep {
namespace {

/// Asks MPFR on which side of its tangent at zero the function lies. The first term of its series
/// that the tangent leaves out decides that, all the way to `Outline::near_zero`.
void find_sides(const Twin& twin, filter::Outline& outline) {
  constexpr double tiny = 0x1p-20;
  const double at_zero = twin.on_host(0);
  const double slope = at_zero == 0 ? std::round(2 * twin.on_host(tiny) / tiny) / 2 : 0;
  if (!filter::is_finite(at_zero) || !filter::is_short(at_zero) ||
      (at_zero == 0 && (slope != 1 || std::abs(twin.on_host(tiny) / tiny - 1) > tiny))) {
    return;
  }
  outline.at_zero = at_zero;
  outline.slope = slope;
  for (const int side : {0, 1}) {
    const double x = side == 0 ? tiny : -tiny;
    const Real exact =
        evaluate({find_operation(twin.name), &f32}, std::array{encode(f32, from_double(x))}).exact;
    outline.side[side] = exact.is_nan() ? 0 : compare(exact, from_double(at_zero + slope * x));
  }
}

}  // namespace

const EnclosureRule* enclosure_rule_for(const Operation& operation) {
  const auto* const found =
      std::ranges::find_if(filter::enclosure_rules, [&](const EnclosureRule& rule) {
        return find_operation(rule.operation)->formula == operation.formula;
      });
  return found == filter::enclosure_rules.end() ? nullptr : found;
}

std::optional<filter::Outline> outline_of(const Twin& twin) {
  const filter::FunctionFacts& facts = twin.facts;
  if (facts.is_bessel) {
    return std::nullopt;
  }
  const auto is_among = [&](const char* names) {
    return std::ranges::count(split(names), twin.name) != 0;
  };
  filter::Outline outline{};
  for (const int side : {0, 1}) {
    outline.direction[side] =
        static_cast<int>(facts.direction[side] > 0) - static_cast<int>(facts.direction[side] < 0);
    const double limit = twin.on_host(side == 0 ? HUGE_VAL : -HUGE_VAL);
    outline.limit[side] = filter::is_finite(limit) && filter::is_short(limit) ? limit : 0;
  }
  find_sides(twin, outline);
  if (is_among("sin cos sinpi cospi")) {
    outline.steepest = is_among("sin cos") ? 1 : std::numbers::pi;
  }
  outline.has_many_extremes = is_among("sinpi cospi lgamma");
  outline.weak_low = facts.weak_low;
  outline.weak_high = facts.weak_high;
  outline.weak_error = facts.weak_error;
  return outline;
}

}  // namespace ulpscope::sweep
