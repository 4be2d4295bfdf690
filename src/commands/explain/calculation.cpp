#include "src/commands/explain/calculation.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "src/commands/explain/storage.h"
#include "src/program/expression/named_numbers.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

TypedValue variable_value(const Expression& expression, const Node& node,
                          const std::vector<Assignment>& assignments) {
  const auto given = std::ranges::find(assignments, node.text, &Assignment::name);
  auto capitals = node.text;
  std::ranges::transform(capitals, capitals.begin(),
                         [](unsigned char c) { return std::toupper(c); });
  for (const auto& name : {capitals, lower_case(node.text)}) {
    if (given == assignments.end() && find_constant(name) != nullptr) {
      throw error_at(expression.text, node.column,
                     fmt::format("{} has no value; the constant is written {}", node.text, name));
    }
  }
  if (given == assignments.end() || given->is_list) {
    throw error_at(expression.text, node.column,
                   given == assignments.end()
                       ? fmt::format("{0} has no value; add {0}=1.5, say", excerpt(node.text))
                       : "only dot and mma take lists");
  }
  return given->values.front();
}

TypedValue number_value(const Node& node) {
  return node.is_single ? single_value(node.text + "f", node.value)
                        : TypedValue{node.text, node.value};
}

}  // namespace

Calculation::Calculation(Expression expression, const std::vector<Assignment>& assignments,
                         const Format& format, Rounding rounding)
    : expression_{expression.text, {}, expression.variables},
      format_(&format),
      rounding_(rounding) {
  for (const auto& assignment : assignments) {
    if (std::ranges::count(expression.variables, assignment.name) == 0) {
      throw Error(
          "the expression has no variable {}{}", excerpt(assignment.name),
          find_constant(assignment.name) != nullptr ? "; that is the name of a constant" : "");
    }
  }
  // A number takes the format of the operands beside it, so it is placed when they are known.
  std::map<std::pair<std::size_t, const Format*>, std::size_t> placed;
  const auto place = [&](std::size_t index, const Format* in, const Node& node, TypedValue value) {
    const auto [found, is_new] = placed.try_emplace(
        {index, node.kind == Node::Kind::number ? in : nullptr}, formats_.size());
    if (is_new) {
      expression_.nodes.push_back(node);
      formats_.push_back(in);
      leaves_.push_back(std::move(value));
    }
    return found->second;
  };
  for (std::size_t index = 0; index < expression.nodes.size(); ++index) {
    Node node = expression.nodes[index];
    if (node.kind == Node::Kind::variable) {
      place(index, format_, node, variable_value(expression, node, assignments));
    } else if (node.kind == Node::Kind::call) {
      const Format* common = nullptr;
      for (const auto operand : node.operands) {
        const auto found = placed.find({operand, nullptr});
        const Format* own = found == placed.end() ? common : formats_[found->second];
        if (common != nullptr && own != common) {
          throw error_at(expression.text, node.column,
                         fmt::format("the operands are {} and {}; convert one, as in to_f64(x)",
                                     common->name, own->name));
        }
        common = own;
      }
      common = common != nullptr ? common : format_;
      if (!node.operation->accepts(*common) || *common == boolean ||
          (node.is_single && *common != f32)) {
        throw error_at(expression.text, node.column,
                       fmt::format("{}{} does not take {} operands", node.operation->name,
                                   node.is_single ? "f" : "", common->name));
      }
      for (auto& operand : node.operands) {
        operand = place(operand, common, expression.nodes[operand],
                        number_value(expression.nodes[operand]));
      }
      steps_.push_back(place(index, &Subject{node.operation, common}.result_format(), node, {}));
    }
  }
  if (steps_.size() > most_steps) {
    throw Error("the expression has more than the limit of {} operations", most_steps);
  }
}

Subject Calculation::subject_of(std::size_t index) const {
  return {node(index).operation, formats_[node(index).operands.front()], rounding_};
}

std::vector<StoredValue> Calculation::stored_values() const {
  std::vector<StoredValue> values;
  for (std::size_t index = 0; index < leaves_.size(); ++index) {
    const bool is_variable = node(index).kind == Node::Kind::variable;
    if (is_variable || (node(index).kind == Node::Kind::number &&
                        store(leaves_[index], format_of(index), Rounding::nearest).flags != 0)) {
      values.push_back(describe_storage(is_variable ? node(index).text : leaves_[index].text,
                                        leaves_[index], format_of(index), Rounding::nearest));
    }
  }
  return values;
}

std::optional<std::pair<std::size_t, bool>> Calculation::product_in(std::size_t index) const {
  const auto is = [&](const char* name) {
    return node(index).operation != nullptr && node(index).operation->name == name;
  };
  bool negated = false;
  for (; is("neg"); index = node(index).operands.front()) {
    negated = !negated;
  }
  return is("mul") ? std::optional(std::pair(index, negated)) : std::nullopt;
}

std::optional<std::size_t> Calculation::fused_side(std::size_t index, Fusion fusion) const {
  const auto& name = node(index).operation->name;
  if (fusion != Fusion::none && (name == "add" || name == "sub")) {
    const std::size_t preferred = fusion == Fusion::left ? 0 : 1;
    for (const std::size_t side : {preferred, 1 - preferred}) {
      if (product_in(node(index).operands[side])) {
        return side;
      }
    }
  }
  return std::nullopt;
}

std::vector<Fusion> Calculation::fusions() const {
  const auto differ = [&](Fusion a, Fusion b) {
    return std::ranges::any_of(
        steps_, [&](std::size_t index) { return fused_side(index, a) != fused_side(index, b); });
  };
  if (differ(Fusion::left, Fusion::right)) {
    return {Fusion::left, Fusion::right};
  }
  return differ(Fusion::left, Fusion::none) ? std::vector{Fusion::left} : std::vector<Fusion>{};
}

std::vector<Expected> Calculation::evaluate(const Hypothesis& hypothesis) const {
  std::vector<Expected> results(leaves_.size());
  std::vector<Real> in_register(leaves_.size());  // Wider than its format, under excess precision.
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Node& call = node(index);
    auto& [unrounded, rounded] = results[index];
    if (call.kind != Node::Kind::call) {
      rounded = {store(leaves_[index], format_of(index), Rounding::nearest).bits};
      in_register[index] = unrounded = decode(format_of(index), rounded.bits);
      continue;
    }
    const Format& format = *subject_of(index).format;
    auto departures = hypothesis.departures;
    const bool is_wide = departures.intermediate != nullptr &&
                         departures.intermediate->precision > format.precision &&
                         call.operation->family <= Family::sign;
    departures.intermediate = is_wide ? departures.intermediate : nullptr;
    Arithmetic arithmetic(format, rounding_, departures);
    const auto load = [&](std::size_t from) {
      return arithmetic.loaded(is_wide ? in_register[from]
                                       : decode(format, results[from].rounded.bits));
    };
    std::vector<Real> operands;
    std::ranges::transform(call.operands, std::back_inserter(operands), load);
    if (const auto side = fused_side(index, hypothesis.fusion)) {
      const auto [product, negated] = *product_in(call.operands[*side]);
      const bool subtracts = call.operation->name == "sub";
      const Real factor = load(node(product).operands[0]);
      unrounded = arithmetic.fma(negated != (subtracts && *side == 1) ? -factor : factor,
                                 load(node(product).operands[1]),
                                 subtracts && *side == 0 ? -operands[1] : operands[1 - *side]);
    } else {
      unrounded = call.operation->formula(arithmetic, operands);
    }
    rounded = arithmetic.delivered(format_of(index), unrounded);
    in_register[index] =
        is_wide ? arithmetic.stored(unrounded) : decode(format_of(index), rounded.bits);
  }
  return results;
}

}  // namespace ulpscope::explain
