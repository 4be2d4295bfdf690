#include "src/audit/source/c_types.h"

#include <algorithm>
#include <array>

namespace ulpscope {
namespace {

constexpr std::array arithmetic_words{"void", "bool",  "_Bool",  "char",   "short",   "int",
                                      "long", "float", "double", "signed", "unsigned"};
constexpr std::array ignored_words{"volatile",      "static",     "inline",       "__inline",
                                   "__inline__",    "extern",     "constexpr",    "register",
                                   "restrict",      "__restrict", "__restrict__", "typename",
                                   "__extension__", "\"C\""};

std::optional<CType> arithmetic_type(const std::vector<std::string_view>& words) {
  const auto has = [&](const char* word) { return std::ranges::count(words, word) != 0; };
  if (has("void")) {
    return CType{"void"};
  }
  if (has("float") || has("double")) {
    return has("float") ? CType{"float", &f32}
                        : CType{has("long") ? "long double" : "double", &f64};
  }
  if (has("bool") || has("_Bool")) {
    return CType{std::string(words.front()), &boolean};
  }
  const bool is_unsigned = has("unsigned");
  const std::string sign = is_unsigned ? "unsigned " : "";
  if (has("char")) {
    return CType{has("signed") ? "signed char" : sign + "char", is_unsigned ? &u8 : &i8};
  }
  if (has("long")) {
    return CType{sign + (std::ranges::count(words, "long") > 1 ? "long long" : "long"),
                 is_unsigned ? &u64 : &i64};
  }
  return CType{sign + (has("short") ? "short" : "int"), is_unsigned ? &u32 : &i32};
}

}  // namespace

TypeNames::TypeNames(const std::vector<CToken>& tokens) {
  // A name inside a class or a function, such as value_type, does not replace one from outside.
  std::vector<bool> is_namespace;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == "{") {
      const auto before =
          std::span(tokens.begin(), token).last(std::min<std::size_t>(token - tokens.begin(), 2));
      is_namespace.push_back(std::ranges::any_of(
          before, [](const CToken& word) { return word == "namespace" || word == "extern"; }));
    } else if (*token == "}" && !is_namespace.empty()) {
      is_namespace.pop_back();
    } else if (*token == "typedef" || *token == "using") {
      const std::span words(token + 1, std::find(token, tokens.end(), ";"));
      const bool is_alias = words.size() > 2 && words[1] == "=";
      if (words.size() < 2 || (*token == "using" && !is_alias)) {
        continue;
      }
      const auto name = is_alias ? words.front().text : words.back().text;
      if (std::ranges::count(is_namespace, false) == 0 || !names_.contains(name) || !names_[name]) {
        define(name, is_alias ? words.subspan(2) : words.first(words.size() - 1));
      }
    }
  }
}

void TypeNames::define(std::string_view name, std::span<const CToken> type) {
  names_[name] = resolve(type);
}

bool TypeNames::is_keyword(std::string_view word) {
  return word == "const" || std::ranges::count(arithmetic_words, word) != 0 ||
         std::ranges::count(ignored_words, word) != 0;
}

std::optional<CType> TypeNames::resolve(std::span<const CToken> type) const {
  std::vector<std::string_view> words;
  std::optional<CType> named;
  CType outer;
  int depth = 0;
  for (std::size_t index = 0; index < type.size(); ++index) {
    const auto word = type[index].text;
    const auto next = index + 1 < type.size() ? type[index + 1].text : "";
    depth += word == "(" || word == "[" ? 1 : 0;
    const bool is_attribute = depth > 0 || word == "__attribute__";
    depth -= word == ")" || word == "]" ? 1 : 0;
    if (is_attribute || word == "::" || next == "::" ||
        std::ranges::count(ignored_words, word) != 0) {
      if (word == "(" && next == "*") {
        return std::nullopt;
      }
    } else if (word == "const") {
      outer.is_const = outer.is_const || outer.pointers == 0;
    } else if (word == "*" || word == "&") {
      outer.pointers += word == "*" ? 1 : 0;
      outer.is_reference = outer.is_reference || word == "&";
    } else if (std::ranges::count(arithmetic_words, word) != 0) {
      words.push_back(word);
    } else if (const auto found = names_.find(word); found != names_.end() && found->second) {
      named = found->second;
    } else {
      return std::nullopt;
    }
  }
  auto whole = words.empty() ? named : arithmetic_type(words);
  if (whole) {
    whole->is_const = whole->is_const || (outer.is_const && whole->pointers == 0);
    whole->pointers += outer.pointers;
    whole->is_reference = whole->is_reference || outer.is_reference;
  }
  return whole;
}

}  // namespace ulpscope
