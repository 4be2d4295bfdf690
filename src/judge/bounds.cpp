#include "src/judge/bounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "reference/measures.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr Bound ulps(double limit, Domain domain = {}) {
  return {Measure::ulp_distance, limit, domain};
}
constexpr Bound absolute(double limit, Domain domain = {}) {
  return {Measure::absolute, limit, domain};
}
constexpr Bound unstated(Domain domain) { return {Measure::none, 0, domain}; }

struct Row {
  std::vector<Bound> binary32;
  std::vector<Bound> binary64{};
};

Row everywhere(double binary32, double binary64) { return {{ulps(binary32)}, {ulps(binary64)}}; }

/// CUDA C++ Programming Guide 13.0, chapter 17. NVIDIA counts whole steps from the correctly
/// rounded result, and calls the figures test results rather than guarantees.
const std::map<std::string_view, Row>& cuda_rows() {
  constexpr Domain below_eight{0, 0x1.fffffffffffffp2, true};
  constexpr Domain near_one{0.5, 2};
  constexpr Domain one_turn{0, std::numbers::pi, true};
  const Row bessel{{ulps(9, below_eight), absolute(2.2e-6)},
                   {ulps(7, below_eight), absolute(5e-12)}};
  static const std::map<std::string_view, Row> rows{
      {"div", everywhere(2, 0)},
      {"rcp", everywhere(1, 0)},
      {"sqrt", everywhere(1, 0)},
      {"rsqrt", everywhere(2, 1)},
      {"cbrt", everywhere(1, 1)},
      {"rcbrt", everywhere(1, 1)},
      {"hypot", everywhere(3, 2)},
      {"rhypot", everywhere(2, 1)},
      {"norm3d", everywhere(3, 2)},
      {"rnorm3d", everywhere(2, 1)},
      {"norm4d", everywhere(3, 2)},
      {"rnorm4d", everywhere(2, 1)},
      {"exp", everywhere(2, 1)},
      {"exp2", everywhere(2, 1)},
      {"exp10", everywhere(2, 1)},
      {"expm1", everywhere(1, 1)},
      {"log", everywhere(1, 1)},
      {"log2", everywhere(1, 1)},
      {"log10", everywhere(2, 1)},
      {"log1p", everywhere(1, 1)},
      {"sin", everywhere(2, 2)},
      {"cos", everywhere(2, 2)},
      {"tan", everywhere(4, 2)},
      {"sinpi", everywhere(1, 2)},
      {"cospi", everywhere(1, 2)},
      {"asin", everywhere(2, 2)},
      {"acos", everywhere(2, 2)},
      {"atan", everywhere(2, 2)},
      {"atan2", everywhere(3, 2)},
      {"sinh", everywhere(3, 2)},
      {"cosh", everywhere(2, 1)},
      {"tanh", everywhere(2, 1)},
      {"asinh", everywhere(3, 3)},
      {"acosh", everywhere(4, 3)},
      {"atanh", everywhere(3, 2)},
      {"pow", everywhere(4, 2)},
      {"erf", everywhere(2, 2)},
      {"erfc", everywhere(4, 5)},
      {"erfinv", everywhere(2, 5)},
      {"erfcinv", everywhere(4, 6)},
      {"erfcx", everywhere(4, 4)},
      {"normcdf", everywhere(5, 5)},
      {"normcdfinv", everywhere(5, 8)},
      {"tgamma", everywhere(5, 10)},
      {"cyl_bessel_i0", everywhere(6, 6)},
      {"cyl_bessel_i1", everywhere(6, 6)},
      {"frexp", everywhere(0, 0)},
      {"ldexp", everywhere(0, 0)},
      {"logb", everywhere(0, 0)},
      {"modf", everywhere(0, 0)},
      {"fdim", everywhere(0, 0)},
      {"nextafter", everywhere(0, 0)},
      {"lgamma",
       {{unstated({-10.001, -2.264}), ulps(6)}, {unstated({-23.0001, -2.2637}), ulps(4)}}},
      {"j0", bessel},
      {"j1", bessel},
      {"y0", bessel},
      {"y1", bessel},
      {"__frsqrt_rn", {{ulps(0)}}},
      {"__fdividef", {{ulps(2, {0x1p-126, 0x1p126, true, 1})}}},
      {"__expf", {{{Measure::ulp_distance, 2, {}, 1.173}}}},
      {"__exp10f", {{{Measure::ulp_distance, 2, {}, 2.97}}}},
      {"__logf", {{absolute(std::exp2(-21.41), near_one), ulps(3)}}},
      {"__log2f", {{absolute(0x1p-22, near_one), ulps(2)}}},
      {"__log10f", {{absolute(0x1p-24, near_one), ulps(3)}}},
      {"__sinf", {{absolute(std::exp2(-21.41), one_turn)}}},
      {"__cosf", {{absolute(std::exp2(-21.19), one_turn)}}},
      {"__tanhf", {{{Measure::relative, 0x1p-11}}}},
  };
  return rows;
}

/// glibc aims at "a few ulp" and names no number. Its Bessel functions are known to miss that aim
/// near their zeros (Gladman et al.).
Accuracy glibc_accuracy(std::string_view operation) {
  constexpr double a_few = 16;
  const auto among = [&](const char* names) {
    return std::ranges::count(split(names), operation) != 0;
  };
  if (among("fdim logb nextafter ldexp frexp modf")) {
    return {{ulps(0)}, "C17 Annex F"};
  }
  if (among("j0 j1 y0 y1")) {
    return {{}, "glibc states no bound"};
  }
  return {{ulps(a_few)}, "ulpscope's own limit; glibc only aims at a few ULP"};
}

double operand_value(const Format& format, std::span<const Bits> operands, std::size_t position) {
  return to_double(decode(format, operands[position]));
}

std::string describe_limit(Measure measure, double limit, double growth) {
  switch (measure) {
    case Measure::none:
      return "none";
    case Measure::absolute:
      return fmt::format("absolute {:.3g}", limit);
    case Measure::relative:
      return fmt::format("relative {:.3g}", limit);
    default:
      return growth == 0 ? fmt::format("{} ULP", limit)
                         : fmt::format("{} + floor({} |x|) ULP", limit, growth);
  }
}

}  // namespace

const Bound* Accuracy::bound_at(const Format& format, std::span<const Bits> operands) const {
  const auto found = std::ranges::find_if(bounds, [&](const Bound& bound) {
    const auto& [low, high, of_magnitude, position] = bound.domain;
    const double value = operand_value(format, operands, position);
    const double tested = of_magnitude ? std::abs(value) : value;
    return bound.domain.is_everything() || (low <= tested && tested <= high);
  });
  return found == bounds.end() || found->measure == Measure::none ? nullptr : &*found;
}

bool Accuracy::allows(const Subject& subject, std::span<const Bits> operands,
                      const Expected& expected, Bits got) const {
  const Bound* bound = bound_at(*subject.format, operands);
  const Format& format = subject.result_format();
  if (bound == nullptr || same_value(format, got, expected.rounded.bits)) {
    return true;
  }
  const Real value = decode(format, got);
  if (value.is_nan() || expected.exact.is_nan()) {
    return false;
  }
  if (bound->measure == Measure::ulp_distance || bound->measure == Measure::ulp_error) {
    const double extra =
        bound->growth == 0
            ? 0
            : std::floor(std::abs(bound->growth * operand_value(*subject.format, operands, 0)));
    // A vendor's bound has no categories. At the end of the range, infinity counts as the next
    // value, and a finite result is measured against the exact value even if that overflows.
    if (bound->measure == Measure::ulp_error && value.is_finite() && expected.exact.is_finite()) {
      return scaled_difference(value, expected.exact, ulp_exponent(format, expected.exact)) <=
             bound->limit + extra;
    }
    return static_cast<double>(ulp_distance(format, got, expected.rounded.bits)) <=
           bound->limit + extra;
  }
  return value.is_finite() && expected.exact.is_finite() &&
         (bound->measure == Measure::absolute
              ? scaled_difference(value, expected.exact)
              : relative_error(value, expected.exact)) <= bound->limit;
}

std::string Accuracy::describe() const {
  std::vector<std::string> parts;
  for (const auto& [measure, limit, domain, growth] : bounds) {
    auto text = describe_limit(measure, limit, growth);
    if (!domain.is_everything()) {
      const char* name = domain.operand == 0 ? "x" : "y";
      text += fmt::format(" for {} in [{:g}, {:g}]",
                          domain.of_magnitude ? fmt::format("|{}|", name) : name, domain.low,
                          domain.high);
    }
    parts.push_back(text);
  }
  return parts.empty() ? "none" : join(parts, ", else ");
}

Accuracy documented_accuracy(Toolchain toolchain, std::string_view operation,
                             const Format& format) {
  if (toolchain == Toolchain::nvrtc) {
    const auto row = cuda_rows().find(operation);
    constexpr std::string_view guide = "CUDA C++ Programming Guide 13.0, ch. 17";
    if (row == cuda_rows().end()) {
      return {{}, guide};
    }
    return {format == f64 ? row->second.binary64 : row->second.binary32, guide};
  }
  const Operation* known = find_operation(operation);
  const bool is_glibc =
      toolchain != Toolchain::none && known != nullptr && known->family == Family::library;
  return is_glibc ? glibc_accuracy(operation) : Accuracy{};
}

Accuracy same_math_accuracy(std::string_view operation, const Format& format) {
  constexpr std::string_view source = "ulpscope's same-math, docs/same-math.md";
  if (format == f32) {
    return {{ulps(0)}, source};
  }
  return {{{Measure::ulp_error, operation.ends_with("gamma") ? 4.0 : 1.0}}, source};
}

bool is_own_limit(std::string_view source) {
  // Stored records word it in other ways, which all have this in common.
  return source.find("a few ULP") != std::string_view::npos;
}

std::string with_owner(const std::string& bound, std::string_view source) {
  return bound + (is_own_limit(source) ? " (ulpscope's own limit)" : "");
}

const Operation* fast_substitute(const Subject& subject) {
  return *subject.format == f32 && subject.operation->family == Family::library
             ? find_operation("__" + subject.operation->name + "f")
             : nullptr;
}

}  // namespace ulpscope
