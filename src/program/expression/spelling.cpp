#include <algorithm>

#include "src/program/expression/expression.h"
#include "src/program/expression/named_numbers.h"
#include "src/program/expression/operators.h"
#include "support/text.h"

namespace ulpscope {
namespace {

const Operator* binary_operator(const Operation& operation) {
  const auto* found = std::ranges::find(binary_operators, operation.name, &Operator::operation);
  return found == binary_operators.end() ? nullptr : found;
}

int precedence_of(const Node& node) {
  const Operator* binary = node.operation != nullptr ? binary_operator(*node.operation) : nullptr;
  return binary != nullptr ? binary->precedence : sign_precedence;
}

std::string c_number(const Node& node, std::string_view suffix) {
  if (node.value.is_nan()) {
    return "NAN";
  }
  const std::string sign = node.value.negative ? "-" : "";
  if (node.value.is_infinite()) {
    return sign + "INFINITY";
  }
  const auto literal = as_literal(node.text);
  const bool is_whole = literal.find_first_not_of("-0123456789") == std::string::npos;
  return fmt::format("{}{}{}", literal, is_whole ? ".0" : "", node.is_single ? "f" : suffix);
}

}  // namespace

bool is_integer_in_c(std::string_view number) {
  return number.find_first_not_of("-0123456789^*") == number.npos &&
         number.find('-', 1) == number.npos;
}

bool is_double_in_c(const Node& node) {
  const Constant* constant = find_constant(node.text);
  return node.kind == Node::Kind::number && !node.is_single && node.value.is_finite() &&
         (constant == nullptr || constant->format == nullptr) &&
         as_literal(node.text).find_first_not_of("-0123456789") != std::string::npos;
}

bool is_operator(const Node& node) {
  return node.operation != nullptr &&
         (binary_operator(*node.operation) != nullptr || node.operation->name == "neg");
}

std::vector<std::string> spell(const Expression& expression, const Spelling& spelling) {
  std::vector<std::string> texts;
  for (const Node& node : expression.nodes) {
    const auto operand = [&](std::size_t position, int least_precedence, bool follows_operator) {
      const auto index = node.operands[position];
      const bool stands_alone = precedence_of(expression.nodes[index]) >= least_precedence &&
                                !(follows_operator && texts[index].starts_with('-'));
      return stands_alone ? texts[index] : "(" + texts[index] + ")";
    };
    if (node.kind != Node::Kind::call) {
      texts.push_back(spelling.leaf(node));
    } else if (const Operator* binary = binary_operator(*node.operation)) {
      const std::string gap = binary->symbol == "*" || binary->symbol == "/" ? "" : " ";
      texts.push_back(fmt::format("{0}{1}{2}{1}{3}", operand(0, binary->precedence, false), gap,
                                  binary->symbol, operand(1, binary->precedence + 1, true)));
    } else if (node.operation->name == "neg") {
      // Without parentheses, the negation of a number would read back as a negative number.
      const bool of_number = expression.nodes[node.operands[0]].kind == Node::Kind::number;
      texts.push_back("-" + operand(0, sign_precedence + (of_number ? 1 : 0), true));
    } else {
      std::vector<std::string> arguments;
      for (const auto index : node.operands) {
        arguments.push_back(texts[index]);
      }
      texts.push_back(spelling.call(node, join(arguments, ", ")));
    }
  }
  return texts;
}

std::vector<std::string> spell(const Expression& expression) {
  const auto suffix = [](const Node& node) { return node.is_single ? "f" : ""; };
  return spell(expression, {[&](const Node& node) { return node.text + suffix(node); },
                            [&](const Node& node, const std::string& arguments) {
                              return fmt::format("{}{}({})", node.operation->name, suffix(node),
                                                 arguments);
                            }});
}

std::string to_c(const Expression& expression, const Format& format) {
  std::string_view suffix;
  if (format == f32 || format == f80) {
    suffix = format == f32 ? "f" : "l";
  }
  const auto leaf = [&](const Node& node) {
    return node.kind == Node::Kind::variable ? node.text : c_number(node, suffix);
  };
  const auto call = [&](const Node& node, const std::string& arguments) {
    const auto& name = node.operation->name;
    if (name == "rcp") {
      return fmt::format("(1.0{}/({}))", suffix, arguments);
    }
    if (name == "to_f32" || name == "to_f64") {
      return fmt::format("({})({})", name == "to_f32" ? "float" : "double", arguments);
    }
    if (node.operation->family == Family::conversion || name == "frexp" || name == "modf") {
      throw error_at(expression.text, node.column, "C has no function that does just this");
    }
    const std::string_view own_suffix = node.is_single ? "f" : suffix;
    return fmt::format("{}{}({})", name == "abs" ? "fabs" : name,
                       name.starts_with("__") ? "" : own_suffix, arguments);
  };
  return spell(expression, {leaf, call}).back();
}

}  // namespace ulpscope
