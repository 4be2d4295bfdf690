#include "src/program/source/c_tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string>

#include "support/add_once.h"

namespace ulpscope {
namespace {

bool is_in_name(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

std::size_t end_of(std::string_view source, std::string_view closer, std::size_t from) {
  const auto found = source.find(closer, from);
  return found == std::string_view::npos ? source.size() : found + closer.size();
}

std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest.starts_with("R\"") && rest.find('(') != std::string_view::npos) {
    return end_of(rest, ")" + std::string(rest.substr(2, rest.find('(') - 2)) + "\"", 2);
  }
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n') {
      length += rest[length] == '\\' ? 2 : 1;
    }
    return std::min(length + (length < rest.size() && rest[length] == '\n' ? 0 : 1), rest.size());
  }
  if (!is_in_name(rest[0])) {
    return rest.starts_with("::") || rest.starts_with("->") || rest.starts_with("==") ? 2 : 1;
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
  while (length < rest.size() && (is_in_name(rest[length]) ||
                                  (is_number && (rest[length] == '.' || rest[length] == '\'')))) {
    ++length;
  }
  return length;
}

/// Words after which a bracket opens something else than a function's parameters.
bool takes_arguments(std::string_view word) {
  constexpr std::array words{
      "__attribute__", "__launch_bounds__", "decltype", "alignas", "noexcept",
      "__declspec",    "__typeof__",        "throw",    "__asm__", "_Pragma"};
  return std::ranges::count(words, word) != 0;
}

class DefinitionFinder {
 public:
  explicit DefinitionFinder(const std::vector<CToken>& tokens) : tokens_(tokens) {}

  std::vector<Definition> find() {
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      index = visit(index);
    }
    return std::move(found_);
  }

 private:
  /// Returns the last token that it took.
  std::size_t visit(std::size_t index) {
    const CToken& token = tokens_[index];
    if (token == "template" && index + 1 < tokens_.size() && tokens_[index + 1] == "<") {
      specifiers_ = closing_bracket(tokens_, index + 1) + 1;
      return specifiers_ - 1;
    }
    if (token == "(" || token == "[") {
      if (token == "(" && !parameters_ && index > specifiers_ &&
          !takes_arguments(tokens_[index - 1].text)) {
        parameters_ = index;
      }
      return closing_bracket(tokens_, index);
    }
    if (token == "{") {
      return open_brace(index);
    }
    if (token == "}" && !scopes_.empty()) {
      scopes_.pop_back();
    }
    const bool ends_label = token == ":" && index == first_ + 1;
    return token == ";" || token == "}" || ends_label ? begin_after(index) : index;
  }

  std::size_t open_brace(std::size_t index) {
    const auto has = [&](std::string_view word, std::size_t end) {
      return std::find(&tokens_[specifiers_], &tokens_[end], word) != &tokens_[end];
    };
    const bool is_function =
        parameters_ && (has("operator", *parameters_) || !has("=", *parameters_));
    const bool is_class = has("struct", index) || has("class", index);
    if (!is_function && !has("=", index) &&
        (is_class || has("namespace", index) || has("extern", index))) {
      const auto name = std::min(index, specifiers_ + (tokens_[specifiers_] == "inline" ? 2 : 1));
      scopes_.emplace_back(tokens_[name].is_name() ? tokens_[name].text : "", is_class);
      return begin_after(index);
    }
    const auto last = closing_bracket(tokens_, index);
    if (!is_function || last == tokens_.size()) {
      return last;
    }
    Definition definition{{},           false, first_, specifiers_, *parameters_ - 1,
                          *parameters_, index, last};
    for (const auto& [name, is_in_class] : scopes_) {
      definition.scope.push_back(name);
      definition.is_member = definition.is_member || is_in_class;
    }
    found_.push_back(definition);
    return begin_after(last);
  }

  std::size_t begin_after(std::size_t index) {
    first_ = specifiers_ = index + 1;
    parameters_.reset();
    return index;
  }

  const std::vector<CToken>& tokens_;
  std::vector<std::pair<std::string_view, bool>> scopes_;
  std::size_t first_ = 0;
  std::size_t specifiers_ = 0;
  std::optional<std::size_t> parameters_;
  std::vector<Definition> found_;
};

}  // namespace

bool CToken::is_name() const {
  return is_in_name(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::vector<CToken> c_tokens(std::string_view source) {
  std::vector<CToken> tokens;
  bool starts_line = true;
  bool is_in_directive = false;
  for (std::size_t place = 0; place < source.size();) {
    const auto rest = source.substr(place);
    if (rest.starts_with("//")) {
      place = std::min(source.find('\n', place), source.size());
    } else if (rest.starts_with("/*")) {
      place = end_of(source, "*/", place + 2);
    } else if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      place = end_of(source, "\n", place);
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      starts_line = starts_line || rest[0] == '\n';
      ++place;
    } else {
      is_in_directive = starts_line ? rest[0] == '#' : is_in_directive;
      starts_line = false;
      tokens.push_back({rest.substr(0, token_length(rest)), is_in_directive});
      place += tokens.back().text.size();
    }
  }
  return tokens;
}

std::vector<CToken> code_tokens(std::string_view source) {
  auto tokens = c_tokens(source);
  std::erase_if(tokens, [](const CToken& token) { return token.is_in_directive; });
  return tokens;
}

void add_numbers(const std::string& source, std::vector<double>& numbers) {
  constexpr std::size_t most = 256;
  for (const auto& token : code_tokens(source)) {
    const double value = token.is_name() ? 0 : std::strtod(token.text.data(), nullptr);
    if (value > 0 && numbers.size() < most) {
      add_once(numbers, value);
    }
  }
}

std::size_t closing_bracket(const std::vector<CToken>& tokens, std::size_t open) {
  constexpr std::string_view pairs = "()[]{}<>";
  const auto closer = pairs.substr(pairs.find(tokens[open].text) + 1, 1);
  int depth = 0;
  for (auto index = open; index < tokens.size(); ++index) {
    depth += int{tokens[index] == tokens[open].text} - int{tokens[index] == closer};
    if (depth == 0) {
      return index;
    }
  }
  return tokens.size();
}

std::vector<Definition> definitions_in(const std::vector<CToken>& tokens) {
  return DefinitionFinder(tokens).find();
}

}  // namespace ulpscope
