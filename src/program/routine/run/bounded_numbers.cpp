#include "src/program/routine/run/bounded_numbers.h"

#include <algorithm>
#include <cmath>

#include "reference/decimal.h"
#include "reference/evaluate.h"
#include "src/program/routine/run/instructions.h"
#include "support/context.h"

namespace ulpscope::routine {
namespace {

using Values = std::array<double, 4>;

constexpr double unbounded = std::numeric_limits<double>::infinity();
/// More literals than this share their passes through the calculation.
constexpr std::size_t most_literal_passes = 64;

enum class Slopes : std::uint8_t {
  sum,
  difference,
  product,
  quotient,
  fused,
  same_size,
  chosen,
  own_value,
  none,
  measured
};

Slopes kind_of_slopes(const Operation& operation) {
  static const auto kinds = [] {
    const std::map<std::string, Slopes> by_name{
        {"add", Slopes::sum},      {"sub", Slopes::difference}, {"mul", Slopes::product},
        {"div", Slopes::quotient}, {"fma", Slopes::fused},      {"exp", Slopes::own_value}};
    const std::map<Family, Slopes> by_family{{Family::sign, Slopes::same_size},
                                             {Family::conversion, Slopes::same_size},
                                             {Family::selection, Slopes::chosen},
                                             {Family::integral, Slopes::none}};
    std::vector<Slopes> all;
    for (const Operation& one : all_operations()) {
      const auto& name = ordinary_form(one).name;
      const auto usual =
          by_family.contains(one.family) ? by_family.at(one.family) : Slopes::measured;
      all.push_back(by_name.contains(name) ? by_name.at(name) : usual);
    }
    return all;
  }();
  return kinds[&operation - all_operations().data()];
}

/// By a difference quotient of the reference's binary64 results.
double measured_slope(const Operation& operation, Values x, std::size_t position, double value) {
  const double step = std::max(std::abs(x[position]) * 0x1p-26, 0x1p-500);
  x[position] += step;
  std::array<Bits, 4> bits{};
  std::ranges::transform(x, bits.begin(),
                         [](double one) { return std::bit_cast<std::uint64_t>(one); });
  const Real moved =
      evaluate({&ordinary_form(operation), &f64}, std::span(bits).first(operation.arity)).exact;
  return (to_double(moved) - value) / step;
}

Values slopes_of(const Operation& operation, const Values& x, const std::array<bool, 4>& is_exact,
                 double value) {
  switch (kind_of_slopes(operation)) {
    case Slopes::sum:
      return {1, 1};
    case Slopes::difference:
      return {1, -1};
    case Slopes::product:
      return {x[1], x[0]};
    case Slopes::quotient:
      return {1 / x[1], -value / x[1]};
    case Slopes::fused:
      return {x[1], x[0], 1};
    case Slopes::same_size:
      return {std::signbit(value) == std::signbit(x[0]) ? 1.0 : -1.0};
    case Slopes::chosen:
      return value == x[0] ? Values{1, 0} : Values{0, 1};
    case Slopes::own_value:
      return {value};
    case Slopes::none:
      return {};
    case Slopes::measured:
      break;
  }
  Values slopes{};
  for (std::size_t position = 0; position < operation.arity; ++position) {
    slopes[position] = is_exact[position] ? 0 : measured_slope(operation, x, position, value);
  }
  return slopes;
}

/// Where nothing moves, not even an infinite slope has an effect.
double times(double slope, double change) { return slope == 0 || change == 0 ? 0 : slope * change; }

/// What the operation itself may add on any target: it may flush, be a library's or an intrinsic's
/// approximation, or have its factors cut to TF32.
double own_error(const ir::Instruction& instruction, double value) {
  const Format& format = *instruction.format;
  const Family family = instruction.operation->family;
  if (family == Family::sign || family == Family::selection || family == Family::integral) {
    return 0;
  }
  if (!(std::abs(value) < std::ldexp(1.0, format.max_exponent))) {
    return unbounded;
  }
  const bool is_cut =
      instruction.variant == in_matrix_product && instruction.operation->name == "mul";
  const double size = is_approximated(family) ? 8 * (std::abs(value) + 1) : std::abs(value);
  return std::ldexp(size, is_cut ? -9 : 1 - format.precision) +
         std::ldexp(1.0, format.min_exponent);
}

}  // namespace

double BoundedNumbers::error_of_literal(const Format& format, double value) {
  if (!std::isfinite(value) || value == 0) {
    return 0;
  }
  const auto [known, is_new] = literal_errors_.try_emplace({&format, value});
  if (is_new) {
    // The compiler widens a literal such as 0.1f by itself.
    const Format& own = format == f64 && static_cast<float>(value) == value ? f32 : format;
    const Real real = from_double(value);
    const Real spelt = *parse_number(to_decimal(own, encode(own, real)));
    const bool is_exact = (real.significand & low_bits(128 - own.precision / 2)) == 0 ||
                          (!spelt.sticky && ulpscope::compare(spelt, real) == 0);
    known->second = is_exact ? 0 : std::ldexp(1.0, real.exponent + 2 - own.precision);
  }
  return known->second;
}

ir::Number BoundedNumbers::leaf(const Format& format, const Real& value, bool is_constant) {
  Computed& made = all_.emplace_back(Computed{.format = &format,
                                              .is_literal = is_constant,
                                              .has_met_nan = value.is_nan(),
                                              .value = to_double(value)});
  made.literal_error = is_constant ? error_of_literal(format, made.value) : 0;
  return ExactNumbers::leaf(format, value, is_constant);
}

ir::Number BoundedNumbers::apply(const ir::Step& step, std::span<const Number> operands) {
  if (all_.size() >= most_values) {
    throw ir::Remark{ir::Remark::Kind::too_long, {}, "more than three million operations"};
  }
  if (all_.size() % 4096 == 0) {
    throw_if_interrupted();
  }
  const Operation& operation = *step.instruction->operation;
  const Number number = ExactNumbers::apply(step, operands);
  Computed made{.instruction = step.instruction,
                .format = step.instruction->format,
                .value = to_double(value_of(number))};
  made.has_met_nan = std::isnan(made.value);
  Values x{};
  std::array<bool, 4> is_exact{};
  for (const Number one : operands) {
    x[made.arity] = all_[one].value;
    is_exact[made.arity] = all_[one].rounding_error == 0 && all_[one].literal_error == 0;
    made.operands[made.arity++] = one;
    made.has_met_nan = made.has_met_nan || all_[one].has_met_nan;
  }
  made.slopes = slopes_of(operation, x, is_exact, made.value);
  made.rounding_error = own_error(*step.instruction, made.value);
  const Slopes kind = kind_of_slopes(operation);
  for (std::size_t position = 0; position < operands.size(); ++position) {
    const Computed& one = all_[operands[position]];
    const double slope = std::abs(made.slopes[position]);
    made.rounding_error = kind == Slopes::chosen
                              ? std::max(made.rounding_error, one.rounding_error)
                              : made.rounding_error + times(slope, one.rounding_error);
    made.literal_error += times(slope, one.literal_error);
  }
  const Computed& last = all_[operands.back()];
  if (kind == Slopes::quotient && last.rounding_error > std::abs(last.value) / 8) {
    made.rounding_error = unbounded;
  } else if (kind == Slopes::none) {
    note_decision(std::abs(std::remainder(last.value, 0.5)), last.rounding_error,
                  last.literal_error);
  }
  all_.push_back(made);
  return number;
}

void BoundedNumbers::note_decision(double margin, double rounding_error, double literal_error) {
  hangs_on_rounding_ = hangs_on_rounding_ || (rounding_error != 0 && !(margin > rounding_error));
  hangs_on_literals_ = hangs_on_literals_ || (literal_error != 0 && margin <= literal_error);
}

ir::Order BoundedNumbers::compare(const ir::Step& step, Number a, Number b) {
  note_decision(std::abs(all_[a].value - all_[b].value),
                all_[a].rounding_error + all_[b].rounding_error,
                a == b ? 0 : all_[a].literal_error + all_[b].literal_error);
  return ExactNumbers::compare(step, a, b);
}

double BoundedNumbers::literal_slack(Number number) {
  if (all_[number].literal_error == 0) {
    return 0;
  }
  if (slacks_.size() != all_.size()) {
    std::map<double, std::size_t> passes;
    for (const auto& [literal, error] : literal_errors_) {
      if (error != 0) {
        passes.emplace(std::abs(literal.second), passes.size() % most_literal_passes);
      }
    }
    slacks_.assign(all_.size(), 0);
    std::vector<double> changes(all_.size());
    for (std::size_t pass = 0; pass < std::min(passes.size(), most_literal_passes); ++pass) {
      std::size_t index = 0;
      for (const Computed& one : all_) {
        const bool moves =
            one.is_literal && one.literal_error != 0 && passes.at(std::abs(one.value)) == pass;
        double change = moves ? std::copysign(one.literal_error, one.value) : 0;
        for (std::size_t position = 0; position < one.arity; ++position) {
          change += times(one.slopes[position], changes[one.operands[position]]);
        }
        changes[index] = change;
        slacks_[index++] += std::abs(change);
      }
    }
  }
  return slacks_[number];
}

Calculation BoundedNumbers::calculation_of(Number result) const {
  std::vector<bool> is_needed(result + 1);
  is_needed.back() = true;
  for (Number number = result + 1; number-- > 0;) {
    for (const Number operand :
         is_needed[number] ? all_[number].inputs() : std::span<const Number>{}) {
      is_needed[operand] = true;
    }
  }
  Calculation calculation;
  std::vector<Number> places(result + 1);
  for (Number number = 0; number <= result; ++number) {
    if (is_needed[number]) {
      places[number] = static_cast<Number>(calculation.size());
      for (Number& operand : calculation.emplace_back(all_[number]).operands) {
        operand = places[operand];
      }
    }
  }
  return calculation;
}

}  // namespace ulpscope::routine
