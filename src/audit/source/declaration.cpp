#include "src/audit/source/declaration.h"

#include <algorithm>

#include "src/audit/source/c_types.h"
#include "src/audit/source/excerpting.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Span = std::span<const CToken>;
using enum Parameter::Passing;

std::string spelt(Span tokens) {
  std::string text;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const bool is_apart = index > 0 && tokens[index].is_name() && tokens[index - 1] != "::" &&
                          tokens[index - 1] != "<" && tokens[index - 1] != "(";
    text += (is_apart ? " " : "") + std::string(tokens[index].text);
  }
  return text;
}

/// What stands between the commas in the brackets at `open`, less any default.
std::vector<Span> items_in(const std::vector<CToken>& tokens, std::size_t open) {
  std::vector<Span> items;
  const auto close = closing_bracket(tokens, open);
  for (auto first = open + 1, index = first; index <= close; ++index) {
    if (index == close || tokens[index] == ",") {
      const Span item(tokens.data() + first, tokens.data() + index);
      if (!item.empty() && spelt(item) != "void") {
        items.emplace_back(item.begin(), std::find(item.begin(), item.end(), "="));
      }
      first = index + 1;
    } else if (tokens[index].text.find_first_of("([{<") == 0) {
      index = std::min(closing_bracket(tokens, index), close - 1);
    }
  }
  return items;
}

std::vector<Span> items_after(const std::vector<CToken>& tokens, std::string_view bracket) {
  const auto open = std::find(tokens.begin(), tokens.end(), bracket);
  return open == tokens.end() ? std::vector<Span>{} : items_in(tokens, open - tokens.begin());
}

struct Declarator {
  Span type;
  std::string name;
  Span extents;  // Such as [3][n].
};

Declarator taken_apart(Span item) {
  const Span head(item.begin(), std::find(item.begin(), item.end(), "["));
  const bool is_named = head.size() > 1 && head.back().is_name() &&
                        !TypeNames::is_keyword(head.back().text) && head[head.size() - 2] != "::";
  return {head.first(head.size() - (is_named ? 1 : 0)),
          is_named ? std::string(head.back().text) : "", item.subspan(head.size())};
}

/// How a function's body uses a pointer or a reference.
struct Use {
  bool reads = false;
  bool writes = false;
  bool is_indexed = false;    // By something else than a number.
  bool is_passed_on = false;  // Or moved, or compared.
  std::size_t elements = 1;   // That the fixed places need.
};

Use use_of(const std::vector<CToken>& tokens, const Definition& definition, const std::string& name,
           bool is_reference) {
  Use use;
  for (auto index = definition.body; index < definition.last; ++index) {
    if (tokens[index] != name || tokens[index - 1] == "." || tokens[index - 1] == "->") {
      continue;
    }
    auto after = index + 1;
    if (tokens[after] == "[") {
      const auto close = std::min(closing_bracket(tokens, after), definition.last - 1);
      const bool is_fixed = close == after + 2 && !tokens[after + 1].is_name();
      use.is_indexed = use.is_indexed || !is_fixed;
      use.elements = std::max<std::size_t>(
          use.elements, is_fixed ? std::strtoul(tokens[after + 1].text.data(), nullptr, 0) + 1 : 1);
      after = close + 1;
    } else if (!is_reference &&
               (tokens[index - 1] != "*" || (tokens[after] == "+" && tokens[after + 1] == "+"))) {
      use.is_passed_on = true;
    }
    const bool is_set = tokens[after] == "=";
    const bool is_updated = after + 1 < tokens.size() &&
                            tokens[after].text.find_first_of("+-*/") == 0 &&
                            (tokens[after + 1] == "=" || tokens[after + 1] == tokens[after].text);
    use.reads = use.reads || !is_set;
    use.writes = use.writes || is_set || is_updated || is_reference || use.is_passed_on ||
                 tokens[index - 1] == "&";
  }
  return use;
}

class DeclarationReader {
 public:
  DeclarationReader(std::string_view source, std::string_view wanted)
      : wanted_(wanted),
        wanted_tokens_(c_tokens(wanted)),
        tokens_(code_of(source)),
        types_(tokens_) {}

  CDeclaration read() {
    const Definition definition = choose();
    bind_template(definition);
    CDeclaration declaration{callee(definition), {}};
    for (const Span item : items_in(tokens_, definition.parameters)) {
      declaration.parameters.push_back(parameter(definition, item, declaration.parameters.size()));
    }
    const bool has_integer = std::ranges::any_of(declaration.parameters, [](const auto& one) {
      return one.parameter.passing == value && one.parameter.format->is_integer();
    });
    for (const auto index : has_integer ? std::vector<std::size_t>{} : passed_on_) {
      declaration.parameters[index].length = {"1"};
    }
    if (const auto type = return_type(definition, declaration); type.format != nullptr) {
      declaration.parameters.insert(
          declaration.parameters.begin(),
          DeclaredParameter{{"return", type.spelling, type.format, returned, 1, false, true}});
    }
    return declaration;
  }

 private:
  static std::vector<CToken> code_of(std::string_view source) {
    auto tokens = c_tokens(source);
    std::erase_if(tokens, [](const CToken& token) { return token.is_in_directive; });
    return tokens;
  }

  Span span(std::size_t first, std::size_t end) const {
    if (first > end || end > tokens_.size()) {
      throw Error("the brackets around the function's definition do not match");
    }
    return {tokens_.data() + first, tokens_.data() + end};
  }

  std::string scope_of(const Definition& definition) const {
    std::string scope;
    for (const auto name : definition.scope) {
      scope += name.empty() ? "" : std::string(name) + "::";
    }
    return scope;
  }

  /// Such as "(float, const double*)", by which overloads are told apart.
  std::string types_of(const std::vector<Span>& items) const {
    std::vector<std::string> types;
    for (const Span item : items) {
      const auto declarator = taken_apart(item);
      const auto type = types_.resolve(declarator.type);
      types.push_back(!type ? spelt(declarator.type)
                            : type->spelling +
                                  (type->pointers > 0 || !declarator.extents.empty() ? "*" : ""));
    }
    return "(" + join(types, ", ") + ")";
  }

  Definition choose() const {
    const auto name = unqualified(wanted_);
    const auto scoped = wanted_.substr(0, wanted_.find_first_of("<("));
    std::vector<Definition> matches;
    std::vector<std::string> spellings;
    for (const auto& definition : definitions_in(tokens_)) {
      const auto full = scope_of(definition) + name;
      const auto types = tokens_[definition.name] == name
                             ? types_of(items_in(tokens_, definition.parameters))
                             : "";
      // The standard library's function of the same name is not the one meant.
      if (types.empty() || full.starts_with("std::") || full.starts_with("__")) {
        continue;
      }
      spellings.push_back(full + types);
      if (("::" + full).ends_with("::" + std::string(trim(scoped))) &&
          (wanted_.find('(') == wanted_.npos ||
           types == types_of(items_after(wanted_tokens_, "("))) &&
          (wanted_.find('<') == wanted_.npos || definition.first != definition.specifiers)) {
        matches.push_back(definition);
      }
    }
    if (matches.size() == 1) {
      return matches.front();
    }
    throw spellings.empty() ? Error("it defines no function '{}'", excerpt(wanted_))
                            : Error("say which function is meant: '{}'", join(spellings, "' or '"));
  }

  void bind_template(const Definition& definition) {
    if (definition.first == definition.specifiers) {
      return;
    }
    const auto arguments = items_after(wanted_tokens_, "<");
    if (arguments.empty()) {
      throw Error("{0} is a template; give its arguments, as in --function '{0}<float>'", wanted_);
    }
    const auto parameters = items_in(tokens_, definition.first + 1);
    for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
      if (!parameters[index].empty()) {
        types_.define(parameters[index].back().text, arguments[index]);
        constants_[parameters[index].back().text] = spelt(arguments[index]);
      }
    }
  }

  std::string callee(const Definition& definition) const {
    const auto head = wanted_.substr(0, wanted_.find('('));
    return scope_of(definition) + unqualified(wanted_) +
           std::string(head.substr(std::min(head.find('<'), head.size())));
  }

  DeclaredParameter parameter(const Definition& definition, Span item, std::size_t position) {
    const auto [words, given_name, extents] = taken_apart(item);
    const auto type = types_.resolve(words);
    const auto dimensions = std::count(extents.begin(), extents.end(), "[");
    if (!type || type->format == nullptr ||
        type->pointers + dimensions + (type->is_reference ? 1 : 0) > 1) {
      throw Error(
          "the parameter '{}' is not a number, nor a pointer or reference to numbers; audit "
          "a function that takes those and calls this one",
          excerpt(spelt(item)));
    }
    const auto name = given_name.empty() ? fmt::format("_{}", position + 1) : given_name;
    DeclaredParameter declared{{name, type->spelling, type->format}};
    auto& made = declared.parameter;
    if (type->pointers + dimensions == 0 && (!type->is_reference || type->is_const)) {
      return declared;
    }
    const Use use = use_of(tokens_, definition, name, type->is_reference);
    made.passing = type->is_reference ? reference : pointer;
    made.is_output = !type->is_const && use.writes;
    made.is_input = use.reads || !made.is_output;
    for (const auto& token : extents) {
      if (token.text.find_first_of("[]*") != 0 && !TypeNames::is_keyword(token.text)) {
        declared.length.emplace_back(constants_.contains(token.text) ? constants_[token.text]
                                                                     : token.text);
      }
    }
    if (declared.length.empty() && !use.is_indexed && !use.is_passed_on) {
      declared.length = {std::to_string(use.elements)};
    } else if (declared.length.empty() && !use.is_indexed && !type->is_const) {
      passed_on_.push_back(position);
    }
    return declared;
  }

  CType return_type(const Definition& definition, const CDeclaration& declaration) const {
    auto end = definition.name;
    while (end >= definition.specifiers + 2 && tokens_[end - 1] == "::") {
      end -= 2;
    }
    Span words = span(definition.specifiers, end);
    const Span tail = span(closing_bracket(tokens_, definition.parameters), definition.body);
    if (const auto arrow = std::find(tail.begin(), tail.end(), "->"); arrow != tail.end()) {
      words = Span(arrow + 1, tail.end());
    } else if (std::find(words.begin(), words.end(), "auto") != words.end()) {
      // A guess, which the compiler checks: the widest floating-point type among the parameters.
      const bool has_double = std::ranges::any_of(
          declaration.parameters, [](const auto& one) { return one.parameter.format == &f64; });
      return has_double ? CType{"double", &f64} : CType{"float", &f32};
    }
    const auto type = types_.resolve(words);
    if (!type || type->pointers > 0) {
      throw Error(
          "the return type '{}' is not a number; audit a function that calls this one and "
          "writes the parts through pointers",
          excerpt(spelt(words)));
    }
    return *type;
  }

  std::string_view wanted_;
  std::vector<CToken> wanted_tokens_;
  std::vector<CToken> tokens_;
  TypeNames types_;
  std::map<std::string_view, std::string> constants_;
  std::vector<std::size_t> passed_on_;  // Outputs that only other functions use.
};

}  // namespace

CDeclaration read_declaration(std::string_view source, std::string_view wanted) {
  return DeclarationReader(source, wanted).read();
}

}  // namespace ulpscope
