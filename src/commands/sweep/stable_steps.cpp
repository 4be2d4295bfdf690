#include "src/commands/sweep/stable_steps.h"

#include <algorithm>
#include <map>

#include "reference/precise.h"
#include "src/program/expression/named_numbers.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

/// In an identity, u and v stand for any expressions. Both sides agree at zeros and infinities, in
/// sign too, which is why a 0 is sometimes added.
constexpr std::pair<const char*, const char*> identities[] = {
    {"exp(1)^u", "exp(u)"},
    {"1 + erf(u)", "erfc(-u)"},
    {"1 - erf(u)", "erfc(u)"},
    {"1 + tanh(u)", "2/(1 + exp(-2*u))"},
    {"1 - tanh(u)", "2/(1 + exp(2*u))"},
    {"exp(u) - 1", "expm1(u) + 0"},
    {"1 - exp(u)", "0 - expm1(u)"},
    {"1 - cos(u)", "2*sin(u/2)^2"},
    {"log(1 + u)", "log1p(u) + 0"},
    {"log(1 - u)", "log1p(-u) + 0"},
    {"log1p(exp(u))", "fmax(u, 0) + log1p(exp(-abs(u)))"},
    {"exp(u)/(1 + exp(u))", "1/(1 + exp(-u))"},
    {"v*exp(u)/(1 + exp(u))", "v/(1 + exp(-u))"},
    {"(expm1(u) + 0)/(exp(u) + 1)", "tanh(u/2) + 0"},
    {"log(exp(u) + exp(v))", "fmax(u, v) + log1p(exp(-abs(u - v)))"},
    {"sin(pi*u)", "sinpi(u)"},
    {"cos(pi*u)", "cospi(u)"},
    {"u^2", "u*u"},
    {"u^3", "u*u*u"},
    {"u^4", "(u*u)*(u*u)"},
    {"u^5", "(u*u)*(u*u)*u"}};

/// The parser knows these only to 127 bits.
const std::map<std::string, std::string>& irrational_constants() {
  static const std::map<std::string, std::string> all{
      {"pi", "acos(-1)"},        {"M_PI_2", "pi/2"},        {"M_PI_4", "pi/4"},
      {"M_1_PI", "1/pi"},        {"M_2_PI", "2/pi"},        {"M_2_SQRTPI", "2/sqrt(pi)"},
      {"M_E", "exp(1)"},         {"M_LN2", "log(2)"},       {"M_LN10", "log(10)"},
      {"M_LOG2E", "1/log(2)"},   {"M_LOG10E", "1/log(10)"}, {"M_SQRT2", "sqrt(2)"},
      {"M_SQRT1_2", "sqrt(0.5)"}};
  return all;
}

/// The step that each variable stands for.
using Bindings = std::map<std::string, std::size_t>;

class Rewriter {
 public:
  Rewriter() {
    for (const auto& [from, to] : identities) {
      rules_.push_back({parse_expression(from), parse_expression(to)});
    }
  }

  std::size_t add(const Expression& expression, const Bindings& variables,
                  const void* rule_in_use = nullptr) {
    std::vector<std::size_t> places;
    for (const Node& node : expression.nodes) {
      if (node.kind == Node::Kind::variable) {
        places.push_back(variables.at(node.text));
      } else if (node.kind == Node::Kind::number) {
        places.push_back(number(node));
      } else {
        Step call{node.operation};
        for (const std::size_t operand : node.operands) {
          call.operands.push_back(places[operand]);
        }
        places.push_back(rewritten(kept(std::move(call)), rule_in_use));
      }
    }
    return places.back();
  }

  /// Equal steps are one, so that a pattern can ask for the same thing twice.
  std::size_t kept(Step step) {
    const auto same = std::ranges::find_if(steps_, [&](const Step& other) {
      return std::tie(other.operation, other.operands, other.variable, other.numeral) ==
                 std::tie(step.operation, step.operands, step.variable, step.numeral) &&
             encode(f128, other.value) == encode(f128, step.value) &&
             other.value.significand == step.value.significand &&
             other.value.exponent == step.value.exponent;
    });
    if (same != steps_.end()) {
      return static_cast<std::size_t>(same - steps_.begin());
    }
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }

  /// Those that `root` needs, in order.
  std::vector<Step> steps_for(std::size_t root) const {
    std::vector<Step> needed;
    std::map<std::size_t, std::size_t> places;
    take(root, needed, places);
    return needed;
  }

 private:
  struct Rule {
    Expression from;
    Expression to;
  };

  std::size_t number(const Node& node) {
    if (const auto known = irrational_constants().find(node.text);
        known != irrational_constants().end()) {
      return add(parse_expression(known->second), {});
    }
    if (node.is_single) {
      return kept({.value = decode(f32, encode(f32, node.value))});
    }
    return node.value.sticky ? kept({.numeral = as_literal(node.text)})
                             : kept({.value = node.value});
  }

  /// Adds to `bound` if they match.
  bool matches(const Expression& pattern, std::size_t part, std::size_t place, Bindings& bound) {
    const Node& node = pattern.nodes[part];
    if (node.kind == Node::Kind::variable) {
      return bound.emplace(node.text, place).first->second == place;
    }
    if (node.kind == Node::Kind::number) {
      return number(node) == place;
    }
    const Step step = steps_[place];
    if (step.operation != node.operation) {
      return false;
    }
    const auto in_order = [&](const auto& operands) {
      auto found = bound;
      const bool all = std::ranges::equal(node.operands, operands, [&](auto mine, auto theirs) {
        return matches(pattern, mine, theirs, found);
      });
      bound = all ? found : bound;
      return all;
    };
    const bool commutes = step.operation->name == "add" || step.operation->name == "mul";
    return in_order(step.operands) ||
           (commutes && in_order(std::array{step.operands[1], step.operands[0]}));
  }

  /// A rule is not applied to its own result, which may hold its pattern again.
  std::size_t rewritten(std::size_t place, const void* rule_in_use) {
    for (const Rule& rule : rules_) {
      if (Bindings bound;
          &rule != rule_in_use && matches(rule.from, rule.from.root(), place, bound)) {
        return add(rule.to, bound, &rule);
      }
    }
    return place;
  }

  std::size_t take(std::size_t place, std::vector<Step>& needed,
                   std::map<std::size_t, std::size_t>& places) const {
    if (!places.contains(place)) {
      Step step = steps_[place];
      for (std::size_t& operand : step.operands) {
        operand = take(operand, needed, places);
      }
      places[place] = needed.size();
      needed.push_back(std::move(step));
    }
    return places[place];
  }

  std::vector<Rule> rules_;
  std::vector<Step> steps_;
};

}  // namespace

bool is_constant_name(const std::string& name) {
  return lower_case(name) == "e" || lower_case(name) == "pi";
}

std::vector<Step> stable_steps(const Expression& expression,
                               const std::vector<std::string>& variables) {
  for (const Node& node : expression.nodes) {
    if (node.kind == Node::Kind::call && (precise_formula(*node.operation) == nullptr ||
                                          node.operation->family == Family::conversion)) {
      throw error_at(expression.text, node.column,
                     "--against is in real arithmetic, where this has no meaning");
    }
  }
  Rewriter rewriter;
  Bindings places;
  for (const auto& name : variables) {
    places.emplace(name, rewriter.kept({.variable = places.size()}));
  }
  for (const Node& node : expression.nodes) {
    if (node.kind != Node::Kind::variable || places.contains(node.text)) {
      continue;
    }
    if (!is_constant_name(node.text)) {
      throw error_at(expression.text, node.column,
                     "this is not among the operands that are listed");
    }
    places[node.text] = rewriter.add(parse_expression(node.text.size() == 1 ? "M_E" : "pi"), {});
  }
  return rewriter.steps_for(rewriter.add(expression, places));
}

}  // namespace ulpscope::sweep
