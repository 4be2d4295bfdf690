#include "src/commands/sweep/enclosed_formula.h"

#include <fmt/core.h>

#include <cmath>

#include "src/commands/sweep/enclosure_rules.h"

namespace ulpscope::sweep {
namespace {

using filter::Enclosure;
using filter::Grid;

constexpr std::size_t most_enclosed_steps = 256;

/// No literal gives an infinity or a NaN.
std::string source_of(double value) {
  return fmt::format("double_of({:#x}ULL)", filter::bits_of(value));
}

std::string source_of(const Grid& grid) {
  return fmt::format("{{Grid::Kind({}), Toward({}), {}, {}, {}, {}, {}, {}U}}",
                     static_cast<int>(grid.kind), static_cast<int>(grid.toward), grid.width,
                     grid.fraction_bits, grid.padding_bits, grid.min_exponent, grid.max_exponent,
                     grid.max_steps);
}

std::string source_of(const filter::Outline& outline) {
  return fmt::format(
      "Outline{{{{{}, {}}}, {{{}, {}}}, {{{}, {}}}, {}, {}, {}, {}, {}, {}, {}}}",
      outline.direction[0], outline.direction[1], source_of(outline.limit[0]),
      source_of(outline.limit[1]), outline.side[0], outline.side[1], source_of(outline.at_zero),
      source_of(outline.slope), source_of(outline.steepest), outline.has_many_extremes,
      source_of(outline.weak_low), source_of(outline.weak_high), source_of(outline.weak_error));
}

/// The value lies strictly inside, unless the ends are one number that binary64 holds.
Enclosure enclosure_of(const Real& low, const Real& high) {
  const auto rounded = [](const Real& end, Rounding rounding) {
    return filter::double_of(static_cast<filter::Wide>(encode(f64, end, rounding)));
  };
  const Enclosure closed{rounded(low, Rounding::down), rounded(high, Rounding::up)};
  return closed.is_point() ? closed
                           : Enclosure{std::nextafter(closed.low, -HUGE_VAL),
                                       std::nextafter(closed.high, HUGE_VAL)};
}

std::vector<Step> steps_of_call(const Operation& operation) {
  std::vector<Step> steps;
  Step call{&operation};
  for (std::size_t position = 0; position < operation.arity; ++position) {
    steps.push_back({.variable = position});
    call.operands.push_back(position);
  }
  steps.push_back(call);
  return steps;
}

}  // namespace

std::optional<Grid> grid_of(const Format& format, Rounding rounding) {
  using enum Grid::Kind;
  constexpr std::array kinds{ieee, nan_only, ieee, signed_integer, unsigned_integer};
  if (format.encoding == Encoding::finite || format.width > 64 || rounding == Rounding::away) {
    return std::nullopt;
  }
  return Grid{format == f64 ? binary64 : kinds.at(static_cast<std::size_t>(format.encoding)),
              static_cast<filter::Toward>(rounding),
              format.width,
              format.fraction_bits,
              format.padding_bits,
              format.min_exponent,
              format.max_exponent,
              static_cast<filter::Word>(format.max_steps)};
}

std::string formats_source(const Subject& subject) {
  const auto operand = grid_of(*subject.format, subject.rounding);
  const auto result = grid_of(subject.result_format(), subject.rounding);
  if (!operand || !result || operand->width > 32) {
    return "";
  }
  return fmt::format(
      "ULPSCOPE_SHARED Grid operand_grid() const {{ return {}; }}\n"
      "ULPSCOPE_SHARED Grid result_grid() const {{ return {}; }}\n"
      "ULPSCOPE_SHARED int arity() const {{ return {}; }}\n",
      source_of(*operand), source_of(*result), subject.operation->arity);
}

std::shared_ptr<const EnclosedFormula> EnclosedFormula::of(const Subject& subject,
                                                           const TrueExpression* expression) {
  auto formula = std::make_shared<EnclosedFormula>();
  formula->source_ = formats_source(subject);
  const auto steps =
      expression != nullptr ? expression->steps() : steps_of_call(*subject.operation);
  if (formula->source_.empty() || steps.size() > most_enclosed_steps) {
    return nullptr;
  }
  formula->operand_grid_ = grid_of(*subject.format, subject.rounding).value();
  formula->result_grid_ = grid_of(subject.result_format(), subject.rounding).value();
  formula->arity_ = static_cast<int>(subject.operation->arity);
  auto constants =
      expression != nullptr ? expression->constants() : decltype(expression->constants()){};
  constants.resize(steps.size());
  std::string body;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    std::optional<std::string> text;
    if (const auto& variable = steps[index].variable) {
      formula->parts_.push_back({.variable = variable});
      text = fmt::format("operands[{}]", *variable);
    } else if (const auto& ends = constants[index]) {
      const Enclosure constant = enclosure_of(ends->first, ends->second);
      formula->parts_.push_back({.constant = constant});
      text = fmt::format("{{{}, {}}}", source_of(constant.low), source_of(constant.high));
    } else {
      text = formula->add_call(steps[index]);
    }
    if (!text) {
      return nullptr;
    }
    body += fmt::format("const Enclosure step{} = {};\n", index, *text);
  }
  formula->source_ += fmt::format(
      "ULPSCOPE_SHARED Enclosure operator()(const Enclosure* operands) const {{\n"
      "const Grid grid = result_grid();\n{}return step{};\n}}",
      body, steps.size() - 1);
  return formula;
}

std::optional<std::string> EnclosedFormula::add_call(const Step& step) {
  const std::size_t index = parts_.size();
  Part& part = parts_.emplace_back();
  for (std::size_t position = 0; position < part.operands.size(); ++position) {
    part.operands[position] = step.operands[std::min(position, step.operands.size() - 1)];
  }
  if (const EnclosureRule* rule = enclosure_rule_for(*step.operation)) {
    part.enclose = rule->enclose;
    return fmt::format(
        "[&](Enclosure a, Enclosure b, Enclosure c) {{ return {}; }}(step{}, step{}, step{})",
        rule->text, part.operands[0], part.operands[1], part.operands[2]);
  }
  part.twin = twin_of(*step.operation);
  const auto outline = part.twin != nullptr ? outline_of(*part.twin) : std::nullopt;
  if (!outline) {
    return std::nullopt;
  }
  part.outline = *outline;
  source_ +=
      fmt::format("static __device__ __noinline__ double twin{}(double x) {{ return {}; }}\n",
                  index, part.twin->on_gpu);
  return fmt::format("of_twin({}, [](double x) {{ return twin{}(x); }}, step{})",
                     source_of(*outline), index, part.operands[0]);
}

Enclosure EnclosedFormula::operator()(const Enclosure* operands) const {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a step is set before it is read.
  std::array<Enclosure, most_enclosed_steps> values;
  std::size_t done = 0;
  for (const Part& part : parts_) {
    const auto& [a, b, c] = part.operands;
    if (part.enclose != nullptr) {
      values[done] = part.enclose(result_grid_, values[a], values[b], values[c]);
    } else if (part.twin != nullptr) {
      values[done] = of_twin(part.outline, part.twin->on_host, values[a]);
    } else {
      values[done] = part.variable ? operands[*part.variable] : part.constant;
    }
    ++done;
  }
  return values[done - 1];
}

}  // namespace ulpscope::sweep
