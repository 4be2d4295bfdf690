#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>

#include "reference/evaluate.h"
#include "src/program/fpcore/fpcore.h"
#include "support/text.h"

// A precondition only chooses inputs, so binary64 is precise enough for it.
namespace ulpscope {
namespace {

using Arguments = std::span<const double>;
using Condition = std::shared_ptr<const std::function<double(Arguments)>>;
using TermsByName = std::map<std::string, Condition>;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Function>
Condition term(Function function) {
  return std::make_shared<const std::function<double(Arguments)>>(std::move(function));
}

using Binary = double (*)(double, double);
const std::map<std::string_view, Binary> folds{
    {"+", [](double a, double b) { return a + b; }},
    {"-", [](double a, double b) { return a - b; }},
    {"*", [](double a, double b) { return a * b; }},
    {"/", [](double a, double b) { return a / b; }},
    {"and", [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"or", [](double a, double b) -> double { return a != 0 || b != 0; }}};
const std::map<std::string_view, bool (*)(double, double)> relations{
    {"<", [](double a, double b) { return a < b; }},
    {">", [](double a, double b) { return a > b; }},
    {"<=", [](double a, double b) { return a <= b; }},
    {">=", [](double a, double b) { return a >= b; }},
    {"==", [](double a, double b) { return a == b; }},
    {"!=", [](double a, double b) { return a != b; }}};

Condition operation_term(const SExpression& form, const std::vector<Condition>& x) {
  const auto head = form.head();
  if (x.size() == 1 && (head == "-" || head == "not")) {
    return term([a = x[0], negates = head == "-"](Arguments at) {
      return negates ? -(*a)(at) : (*a)(at) == 0;
    });
  }
  if (folds.contains(head) && !x.empty()) {
    return term([x, fold = folds.at(head)](Arguments at) {
      double value = (*x[0])(at);
      std::for_each(x.begin() + 1, x.end(),
                    [&](const Condition& next) { value = fold(value, (*next)(at)); });
      return value;
    });
  }
  if (relations.contains(head)) {
    return term([x, holds = relations.at(head), reach = head == "!=" ? x.size() : 1](Arguments at) {
      for (std::size_t first = 0; first < x.size(); ++first) {
        for (auto second = first + 1; second < std::min(first + reach + 1, x.size()); ++second) {
          if (!holds((*x[first])(at), (*x[second])(at))) {
            return 0.0;
          }
        }
      }
      return 1.0;
    });
  }
  if (head == "if" && x.size() == 3) {
    return term([x](Arguments at) { return (*x[(*x[0])(at) != 0 ? 1 : 2])(at); });
  }
  const Operation* called = find_operation(head == "fabs" ? "abs" : head);
  if (called == nullptr || called->arity != x.size() || called->result != nullptr) {
    throw form.error(fmt::format("({} ...) is not supported in a condition", excerpt(head)));
  }
  return term([x, called](Arguments at) {
    std::vector<Bits> operands;
    for (const Condition& one : x) {
      operands.push_back(encode(f64, from_double((*one)(at))));
    }
    return to_double(decode(f64, evaluate({called, &f64}, operands).rounded.bits));
  });
}

/// A name costs what its value does, which keeps a chain of definitions from doubling without end.
class Compiler {
 public:
  Condition compile(const SExpression& form, TermsByName scope) {
    constexpr std::size_t most_work = 100'000;
    const auto before = work_++;
    const Condition made = compile_part(form, std::move(scope));
    if (work_ > most_work) {
      throw form.error("this condition is too long");
    }
    costs_.emplace(made, work_ - before);
    return made;
  }

 private:
  Condition compile_part(const SExpression& form, TermsByName scope) {
    if (scope.contains(form.atom) && !form.is_list()) {
      work_ += costs_[scope[form.atom]];
      return scope[form.atom];
    }
    if (!form.is_list()) {
      const bool is_truth_value = form.atom == "TRUE" || form.atom == "FALSE";
      const auto number =
          fpcore_number(is_truth_value ? std::to_string(int{form.atom == "TRUE"}) : form.atom);
      if (!number) {
        throw form.error(fmt::format("'{}' is not defined", excerpt(form.atom)));
      }
      return term(
          [value = to_double(decode(f64, encode(f64, *number)))](Arguments) { return value; });
    }
    if (form.head() == "let" || form.head() == "let*") {
      const TermsByName outer = scope;
      for (const auto& binding : form[1].items) {
        const Condition value = compile(binding[1], form.head() == "let" ? outer : scope);
        scope[binding[0].atom] = value;
      }
      return compile(form[2], scope);
    }
    if (form.head() == "!" || form.head() == "cast") {
      return compile(form.items.back(), scope);
    }
    std::vector<Condition> operands;
    for (std::size_t index = 1; index < form.items.size(); ++index) {
      operands.push_back(compile(form[index], scope));
    }
    work_ += form.head() == "!=" ? work_ : 0;
    return operation_term(form, operands);
  }

  std::size_t work_ = 0;
  std::map<Condition, std::size_t> costs_;
};

std::optional<double> constant_value(const SExpression& form) {
  try {
    return (*Compiler().compile(form, {}))({});
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Narrows the ranges by the bounds in a conjunction.
void narrow(const SExpression& form, const std::vector<std::string>& arguments,
            std::vector<Interval>& ranges) {
  const auto head = form.head();
  if (head.starts_with("let")) {
    const bool hides_argument = std::ranges::any_of(form[1].items, [&](const SExpression& binding) {
      return std::ranges::count(arguments, binding[0].atom) != 0;
    });
    return hides_argument ? void() : narrow(form[2], arguments, ranges);
  }
  for (std::size_t index = 1; index < form.items.size(); ++index) {
    const auto argument = std::ranges::find(arguments, form[index].atom);
    if (head == "and") {
      narrow(form[index], arguments, ranges);
    } else if (argument != arguments.end() && relations.contains(head) && head != "!=") {
      auto& [low, high] = ranges[argument - arguments.begin()];
      for (std::size_t other = 1; other < form.items.size(); ++other) {
        const auto bound = constant_value(form[other]);
        const bool is_below = (other < index) == head.starts_with('<');
        low = bound && (is_below || head == "==") ? std::max(low, *bound) : low;
        high = bound && (!is_below || head == "==") ? std::min(high, *bound) : high;
      }
    }
  }
}

}  // namespace

void read_conditions(Benchmark& benchmark, const std::vector<std::string>& arguments,
                     const SExpression* pre, const SExpression* example) {
  benchmark.ranges.assign(arguments.size(), {-infinity, infinity});
  if (pre != nullptr) {
    TermsByName scope;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      scope[arguments[index]] = term([index](Arguments at) { return at[index]; });
    }
    benchmark.precondition = [holds = Compiler().compile(*pre, scope)](Arguments at) {
      return (*holds)(at) != 0;
    };
    narrow(*pre, arguments, benchmark.ranges);
  }
  for (std::size_t index = 0; example != nullptr && index < arguments.size(); ++index) {
    const auto binding = std::ranges::find(example->items, arguments[index], &SExpression::head);
    const auto value =
        binding == example->items.end() ? std::nullopt : constant_value((*binding)[1]);
    if (!value) {
      benchmark.example.clear();
      return;
    }
    benchmark.example.push_back(*value);
  }
}

}  // namespace ulpscope
