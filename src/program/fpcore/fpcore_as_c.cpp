#include <algorithm>
#include <array>
#include <map>

#include "reference/decimal.h"
#include "src/program/fpcore/fpcore.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// From the narrowest to the widest.
enum Precision : std::uint8_t { truth, integer, binary32, binary64, binary80 };

struct PrecisionFacts {
  std::string_view name;
  std::string_view type;
  std::string_view suffix;  // Of a function or a literal.
  const Format* format;
};

constexpr std::array<PrecisionFacts, 5> precisions{{{"boolean", "int", "", &boolean},
                                                    {"integer", "int", "", &i32},
                                                    {"binary32", "float", "f", &f32},
                                                    {"binary64", "double", "", &f64},
                                                    {"binary80", "long double", "l", &f80}}};

constexpr std::size_t most_variables = 5000;

Precision precision_named(const SExpression& place, std::string_view name) {
  const auto* found = std::ranges::find(precisions, name, &PrecisionFacts::name);
  if (found == precisions.end() || found == precisions.begin()) {
    throw place.error(fmt::format("the precision '{}' is not supported", excerpt(name)));
  }
  return static_cast<Precision>(found - precisions.begin());
}

/// The precision within (! :precision P ... body).
Precision annotated(const SExpression& form, Precision outside) {
  for (std::size_t index = 1; index + 2 < form.items.size(); index += 2) {
    if (form[index].atom == ":round" && form[index + 1].atom != "nearestEven") {
      throw form.error("only rounding to nearestEven is supported");
    }
    outside =
        form[index].atom == ":precision" ? precision_named(form, form[index + 1].atom) : outside;
  }
  return outside;
}

struct Code {
  std::string text;
  Precision precision;

  std::string as(Precision wanted) const {
    return wanted == precision ? text : fmt::format("({}){}", precisions[wanted].type, text);
  }
};

using Scope = std::map<std::string, std::size_t>;

class Translator {
 public:
  std::string function(const SExpression& arguments, const SExpression& body, Precision context) {
    Scope scope;
    std::vector<std::string> parameters;
    for (const auto& argument : arguments.items) {
      const auto& name = argument.is_list() ? argument.items.back().atom : argument.atom;
      const auto variable = scope[name] = add_variable(name, annotated(argument, context));
      parameters.push_back(fmt::format("{} @{}@", precisions[variables_[variable]].type, variable));
    }
    const Code result = translate(body, scope, context);
    const auto type = precisions[std::clamp(context, binary32, binary64)].type;
    if (outputs_ != 0) {
      parameters.push_back(fmt::format("{} out[{}]", type, outputs_));
    } else {
      statement(body, "return " + result.text + ";");
    }
    std::string declarations;
    for (auto variable = arguments.items.size(); variable < variables_.size(); ++variable) {
      declarations += fmt::format("  {} @{}@;\n", precisions[variables_[variable]].type, variable);
    }
    return named(fmt::format("#include <math.h>\n{} {}({}) {{\n{}{}}}\n",
                             outputs_ != 0 ? "void" : type, benchmark_function,
                             parameters.empty() ? "void" : join(parameters, ", "), declarations,
                             statements_));
  }

 private:
  /// Variables stand as @N@ until all their names are known.
  std::string named(const std::string& text) const {
    const auto names = c_names(names_);
    std::string whole;
    bool is_number = false;
    for (const auto& piece : split(text, "@")) {
      whole += is_number ? names[std::stoul(piece)] : piece;
      is_number = !is_number;
    }
    return whole;
  }

  std::size_t add_variable(const std::string& name, Precision precision) {
    if (variables_.size() == most_variables) {
      throw Error("it has more than the limit of {} variables", most_variables);
    }
    names_.push_back(name);
    variables_.push_back(precision);
    return variables_.size() - 1;
  }

  Code use(std::size_t variable) const {
    return {fmt::format("@{}@", variable), variables_[variable]};
  }

  void statement(const SExpression& place, const std::string& text) {
    statements_ += fmt::format("#line {}\n  {}\n", place.line, text);
  }

  /// A variable becomes as wide as the widest value that it is given.
  void assign(const SExpression& place, std::size_t variable, const Code& value) {
    variables_[variable] = std::max(variables_[variable], value.precision);
    statement(place, fmt::format("@{}@ = {};", variable, value.text));
  }

  std::size_t hold(const SExpression& place, const std::string& name, const Code& value) {
    const auto variable = add_variable(name, value.precision);
    assign(place, variable, value);
    return variable;
  }

  static Code atom(const SExpression& form, Precision context) {
    if (form.atom == "TRUE" || form.atom == "FALSE") {
      return {form.atom == "TRUE" ? "1" : "0", truth};
    }
    const auto number = fpcore_number(form.atom);
    if (!number) {
      throw form.error(fmt::format("'{}' is not defined", excerpt(form.atom)));
    }
    const Format& format = *precisions[context].format;
    const Real value = decode(format, encode(format, *number));
    auto text = to_decimal(format, encode(format, value.with_sign(false)));
    if (!value.is_finite()) {
      text = value.is_nan() ? "NAN" : "INFINITY";
    } else if (context != integer) {
      text = text.starts_with("2^") ? "0x1p" + text.substr(2) : text;
      text += (text.find_first_of(".ep") == text.npos ? ".0" : "") +
              std::string(precisions[context].suffix);
    }
    return {value.negative ? "(-" + text + ")" : text, context};
  }

  Code translate(const SExpression& form, const Scope& scope, Precision context) {
    if (!form.is_list()) {
      return scope.contains(form.atom) ? use(scope.at(form.atom)) : atom(form, context);
    }
    const auto head = form.head();
    if (head == "!") {
      return translate(form[std::max<std::size_t>(form.items.size() - 1, 1)], scope,
                       annotated(form, context));
    }
    if (head == "let" || head == "let*") {
      return translate(form[2], bound(form[1], scope, context, head == "let*"), context);
    }
    if (head == "while" || head == "while*") {
      return loop(form, scope, context);
    }
    if (head == "if") {
      const auto chosen = add_variable("chosen", truth);
      statement(form, "if (" + translate(form[1], scope, context).text + ") {");
      assign(form[2], chosen, translate(form[2], scope, context));
      statement(form[3], "} else {");
      assign(form[3], chosen, translate(form[3], scope, context));
      statement(form, "}");
      return use(chosen);
    }
    std::vector<Code> operands;
    const bool is_known = !head.empty() && !head.starts_with("for") && !head.starts_with("tensor");
    for (std::size_t index = 1; is_known && index < form.items.size(); ++index) {
      operands.push_back(translate(form[index], scope, context));
    }
    if (operands.empty()) {
      throw form.error(fmt::format("({} ...) is not supported", excerpt(head)));
    }
    return operation(form, operands, context);
  }

  Scope bound(const SExpression& bindings, const Scope& outer, Precision context,
              bool is_sequential) {
    Scope inner = outer;
    for (const auto& binding : bindings.items) {
      const Code value = translate(binding[1], is_sequential ? inner : outer, context);
      inner[binding[0].atom] = hold(binding[1], binding[0].atom, value);
    }
    return inner;
  }

  Code loop(const SExpression& form, const Scope& outer, Precision context) {
    if (form[1].atom == "TRUE") {
      throw form.error("its loop never ends");
    }
    const bool is_sequential = form.head() == "while*";
    const Scope scope = bound(form[2], outer, context, is_sequential);
    statement(form, "for (;;) {");
    statement(form[1], "if (!" + translate(form[1], scope, context).text + ") break;");
    std::vector<std::size_t> updated;
    for (const auto& binding : form[2].items) {
      const Code value = translate(binding[2], scope, context);
      if (is_sequential) {
        assign(binding[2], scope.at(binding[0].atom), value);
      } else {
        updated.push_back(hold(binding[2], binding[0].atom + "_next", value));
      }
    }
    for (std::size_t index = 0; index < updated.size(); ++index) {
      assign(form[2][index], scope.at(form[2][index][0].atom), use(updated[index]));
    }
    statement(form, "}");
    return translate(form[3], scope, context);
  }

  static Code condition(std::string_view head, const std::vector<Code>& x) {
    std::vector<std::string> parts;
    for (std::size_t first = 0; first < x.size(); ++first) {
      if (head == "and" || head == "or") {
        parts.push_back(x[first].text);
        continue;
      }
      for (auto second = first + 1;
           second < (head == "!=" ? x.size() : std::min(first + 2, x.size())); ++second) {
        parts.push_back(fmt::format("{} {} {}", x[first].text, head, x[second].text));
      }
    }
    return {"(" + (parts.empty() ? "1" : join(parts, head == "or" ? " || " : " && ")) + ")", truth};
  }

  Code operation(const SExpression& form, const std::vector<Code>& x, Precision context) {
    const std::string head(form.head());
    const auto is_among = [&](const char* names) {
      return std::ranges::count(split(names), head) != 0;
    };
    if (is_among("< > <= >= == != and or")) {
      constexpr std::size_t longest = 1 << 20;
      Code made = x.size() > 64 ? Code{} : condition(head, x);
      return !made.text.empty() && made.text.size() < longest
                 ? made
                 : throw form.error("this condition is too long");
    }
    if (is_among("not isnan isinf isfinite signbit")) {
      return {fmt::format("({}({}))", head == "not" ? "!" : "!!" + head, x[0].text), truth};
    }
    if (head == "array") {
      for (outputs_ = 0; outputs_ < x.size(); ++outputs_) {
        statement(form, fmt::format("out[{}] = {};", outputs_, x[outputs_].text));
      }
      return {"0", context};
    }
    // FPCore rounds the exact result to the context. C can only round once more from a wider type.
    const bool is_operator = is_among("+ - * /");
    auto working = std::max(context, std::ranges::max(x, {}, &Code::precision).precision);
    working = working <= integer && (head == "/" || !is_operator) ? binary64 : working;
    std::vector<std::string> texts;
    std::ranges::transform(x, std::back_inserter(texts),
                           [&](const Code& one) { return one.as(working); });
    const Operation* called = find_operation(head == "fabs" ? "abs" : head);
    Code made{"", working};
    if (head == "cast" || (head == "-" && x.size() == 1)) {
      made.text = head == "cast" ? texts[0] : "(-" + texts[0] + ")";
    } else if (is_operator && x.size() == 2) {
      made.text = "(" + join(texts, " " + head + " ") + ")";
    } else if (called != nullptr && called->arity == x.size() && !is_among("ldexp frexp modf") &&
               (called->provider == Provider::c_library || is_among("sqrt fma fabs")) &&
               called->family != Family::conversion) {
      made.text = fmt::format("{}{}({})", head, precisions[working].suffix, join(texts, ", "));
    } else {
      throw form.error(
          fmt::format("({} ...) with {} operands is not supported", excerpt(head), x.size()));
    }
    return {made.as(context), context};
  }

  std::vector<std::string> names_;
  std::vector<Precision> variables_;
  std::string statements_;
  std::size_t outputs_ = 0;
};

}  // namespace

std::string fpcore_as_c(const SExpression& arguments, const SExpression& body,
                        const std::string& precision) {
  return Translator().function(arguments, body, precision_named(body, precision));
}

}  // namespace ulpscope
