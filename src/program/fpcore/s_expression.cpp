#include "src/program/fpcore/s_expression.h"

#include <algorithm>

#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::size_t deepest_nesting = 200;

std::size_t string_length(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && rest[length] != '"') {
    length += rest[length] == '\\' ? 2 : 1;
  }
  return length;
}

}  // namespace

const SExpression& SExpression::operator[](std::size_t index) const {
  if (index >= items.size()) {
    throw error(is_list() ? fmt::format("({} ...) lacks a part", excerpt(head()))
                          : fmt::format("a list is needed in the place of {}", excerpt(atom)));
  }
  return items[index];
}

std::vector<SExpression> read_s_expressions(std::string_view text) {
  std::vector<SExpression> open(1);
  std::size_t line = 1;
  for (text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0); !text.empty();) {
    std::size_t length = 1;
    const char first = text.front();
    if (first == '(' || first == '[') {
      if (open.emplace_back(SExpression{.line = line}); open.size() > deepest_nesting) {
        throw open.back().error(fmt::format("nested deeper than the limit of {}", deepest_nesting));
      }
    } else if (first == ')' || first == ']') {
      if (open.size() == 1) {
        throw Error("line {}: this {} closes nothing", line, first);
      }
      open.end()[-2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (first == ';') {
      length = text.find('\n');
    } else if (first == '"') {
      length = string_length(text) + 1;
      open.back().items.push_back({std::string(text.substr(0, length - 1)), {}, line});
    } else if (whitespace.find(first) == whitespace.npos) {
      length = text.find_first_of(" \t\r\n\v\f()[];\"");
      open.back().items.push_back({std::string(text.substr(0, length)), {}, line});
    }
    line += static_cast<std::size_t>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(std::min(length, text.size()));
  }
  if (open.size() > 1) {
    throw open.back().error("this list is never closed");
  }
  return std::move(open.front().items);
}

}  // namespace ulpscope
