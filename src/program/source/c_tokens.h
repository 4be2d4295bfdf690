#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// A token of C or C++, which views the text that it came from.
struct CToken {
  std::string_view text;
  bool is_in_directive = false;

  bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};

/// Leaves out comments. Punctuation comes a character at a time, except for ::, -> and ==.
std::vector<CToken> c_tokens(std::string_view source);

/// The same without the directives.
std::vector<CToken> code_tokens(std::string_view source);

/// Adds the positive numbers that stand in the code to `numbers`, each once, up to 256 in all.
void add_numbers(const std::string& source, std::vector<double>& numbers);

/// The index of the bracket that closes the (, [, { or < at `open`; the size if there is none.
std::size_t closing_bracket(const std::vector<CToken>& tokens, std::size_t open);

/// A function's definition. Its places index the tokens.
struct Definition {
  std::vector<std::string_view> scope;  // The namespaces and classes around it.
  bool is_member;
  std::size_t first;       // Where it begins, at `template` if it is one.
  std::size_t specifiers;  // After any template header.
  std::size_t name;
  std::size_t parameters;  // The opening bracket.
  std::size_t body;        // The opening brace.
  std::size_t last;        // The closing brace.
};

/// `tokens` must hold no directives. It stops early where braces do not match.
std::vector<Definition> definitions_in(const std::vector<CToken>& tokens);

}  // namespace ulpscope
