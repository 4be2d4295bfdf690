#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/operation.h"
#include "support/error.h"

// Arithmetic as C writes it: numbers, constants, variables, + - * /, comparisons, and calls of the
// catalogue's functions. ^ and ** are powers, as in mathematics. docs/explain.md has the grammar.
namespace ulpscope {

struct Node {
  enum class Kind : std::uint8_t { variable, number, call };

  Kind kind;
  std::size_t column;                    // Of its name, number or operator, from 1.
  std::string text{};                    // A variable's name, or a number without its suffix.
  Real value{};                          // Of a number, not yet rounded to any format.
  const Operation* operation = nullptr;  // Of a call. An operator is a call too.
  std::vector<std::size_t> operands{};   // Earlier nodes.
  bool is_single = false;                // Written with C's suffix for float: 0.1f, expf.
};

struct Expression {
  std::string text;
  /// In the order of evaluation, so the last is the whole. Equal parts are one node.
  std::vector<Node> nodes;
  std::vector<std::string> variables;  // In order of first appearance.

  std::size_t root() const { return nodes.size() - 1; }
};

inline constexpr std::size_t longest_expression = 4096;
inline constexpr int deepest_expression = 64;

/// Throws an error that points at the column.
Expression parse_expression(std::string_view text);

/// `message`, then `text` with a caret under `column`.
Error error_at(std::string_view text, std::size_t column, std::string_view message);

/// Whether it is a number such as 2 or 2^53, which C and Python take as an integer.
bool is_integer_in_c(std::string_view number);

/// Such as 0.1 or pi, but not 2, which in C takes the type of the operand beside it.
bool is_double_in_c(const Node& node);

/// Whether it is written as a sign, and not as a call.
bool is_operator(const Node& node);

/// How to write each part of an expression. Operators and their parentheses are always C's.
struct Spelling {
  std::function<std::string(const Node&)> leaf;
  std::function<std::string(const Node&, const std::string& arguments)> call;
};

/// The text of every node.
std::vector<std::string> spell(const Expression& expression, const Spelling& spelling);

/// The text of every node, in the form that `parse_expression` reads.
std::vector<std::string> spell(const Expression& expression);

/// The whole as C whose variables are all float, double or long double: "sqrtf(x)*0.5f".
std::string to_c(const Expression& expression, const Format& format);

}  // namespace ulpscope
