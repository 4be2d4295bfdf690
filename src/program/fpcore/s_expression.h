#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ulpscope {

struct SExpression {
  std::string atom{};  // Empty for a list. A string keeps its opening quote.
  std::vector<SExpression> items{};
  std::size_t line = 0;

  bool is_list() const { return atom.empty(); }
  /// The atom that begins a list, or "".
  std::string_view head() const { return items.empty() ? std::string_view() : items.front().atom; }
  /// Throws if the list is too short.
  const SExpression& operator[](std::size_t index) const;
  Error error(std::string_view message) const { return Error("line {}: {}", line, message); }
};

/// Throws, naming the line, for brackets that do not match or are nested too deep.
std::vector<SExpression> read_s_expressions(std::string_view text);

}  // namespace ulpscope
