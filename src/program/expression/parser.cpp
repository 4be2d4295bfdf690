#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>

#include "reference/decimal.h"
#include "src/program/expression/expression.h"
#include "src/program/expression/named_numbers.h"
#include "src/program/expression/operators.h"
#include "support/text.h"

namespace ulpscope {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

const Operation* function_named(const std::string& name) {
  static const std::map<std::string, std::string> other_names{
      {"fabs", "abs"},    {"ln", "log"},      {"max", "fmax"},   {"min", "fmin"},
      {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}};
  const auto other = other_names.find(name);
  return find_operation(other == other_names.end() ? name : other->second);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { expression_.text = text; }

  Expression parse() {
    binary(0);
    if (!at_end()) {
      fail(position_, next() == ')' ? "this ')' closes nothing" : unexpected());
    }
    return std::move(expression_);
  }

 private:
  [[noreturn]] void fail(std::size_t position, std::string_view message) const {
    throw error_at(text_, position + 1, message);
  }

  bool at_end() {
    position_ = std::min(text_.find_first_not_of(whitespace, position_), text_.size());
    return position_ == text_.size();
  }
  char next() { return at_end() ? '\0' : text_[position_]; }
  bool take(char symbol) { return next() == symbol && ++position_ != 0; }

  /// What to say where an operator should have come.
  std::string unexpected() {
    switch (next()) {
      case '.':
      case ':':
        return "expected an operator; a function or a constant is written without its module";
      case ',':
        return "expected an operator; write a number with a point and no commas, as in 1000.5";
      case '&':
      case '|':
        return "there are no logical or bitwise operators";
      case '%':
        return "there is no remainder operator; write fmod(a, b)";
      case '=':
        return "give each name=value as an argument of its own, and compare with ==";
      case '?':
        return "an expression cannot branch; 'ulpscope audit' takes a function that does";
      default:
        return "expected an operator, such as * for a product";
    }
  }

  std::size_t add(Node node) {
    const auto [found, is_new] = known_.try_emplace(
        {node.text, node.operation, node.operands, node.is_single}, expression_.nodes.size());
    if (is_new) {
      if (node.kind == Node::Kind::variable) {
        expression_.variables.push_back(node.text);
      }
      expression_.nodes.push_back(std::move(node));
    }
    return found->second;
  }

  std::size_t add_call(std::size_t position, const Operation* operation,
                       std::vector<std::size_t> operands, bool is_single = false) {
    return add({Node::Kind::call, position + 1, "", {}, operation, std::move(operands), is_single});
  }

  std::size_t binary(int least_precedence) {
    auto left = unary();
    while (!at_end()) {
      const auto rest = text_.substr(position_);
      const auto* found = std::ranges::find_if(
          binary_operators, [&](const Operator& one) { return rest.starts_with(one.symbol); });
      if (found == binary_operators.end() || found->precedence < least_precedence) {
        break;
      }
      const auto start = position_;
      if (rest.starts_with("//")) {
        fail(start, "there is no floor division; write floor(a/b)");
      }
      position_ += found->symbol.size();
      const auto right = binary(found->precedence + 1);
      left = add_call(start, find_operation(found->operation), {left, right});
    }
    return left;
  }

  /// A power binds more tightly than the sign before it, and groups from the right.
  std::size_t unary() {
    next();
    const auto start = position_;
    if (++depth_ > deepest_expression) {
      fail(start, fmt::format("nested deeper than the limit of {}", deepest_expression));
    }
    std::size_t node = 0;
    if (take('-')) {
      const bool is_of_number =
          starts_number() && power_sign_length(text_.substr(end_of_number())) == 0;
      node = is_of_number ? number(start, "-") : add_call(start, find_operation("neg"), {unary()});
    } else if (take('+')) {
      node = unary();
    } else {
      node = primary();
      next();
      if (const auto sign = position_, length = power_sign_length(text_.substr(sign)); length > 0) {
        position_ += length;
        node = add_call(sign, find_operation("pow"), {node, unary()});
      }
    }
    --depth_;
    return node;
  }

  std::size_t primary() {
    const auto start = position_;
    if (take('(')) {
      const auto node = binary(0);
      close(start);
      return node;
    }
    if (starts_number()) {
      return number(start, "");
    }
    if (!is_word(next())) {
      fail(start, at_end() ? "the expression ends where a number, a name or '(' should come"
                           : "expected a number, a name or '('");
    }
    return named();
  }

  void close(std::size_t opening) {
    if (!take(')')) {
      at_end() ? fail(opening, "this '(' is never closed") : fail(position_, unexpected());
    }
  }

  bool starts_number() { return is_digit(next()) || next() == '.'; }

  bool starts_hex() const { return lower_case(text_.substr(position_, 2)) == "0x"; }

  std::size_t end_of_number() const {
    if (const auto power = leading_power(text_.substr(position_))) {
      return position_ + power->length;
    }
    const std::string_view exponents = starts_hex() ? "pP" : "eE";
    auto end = position_;
    const auto continues = [&](char c) {
      return is_word(c) || c == '.' ||
             ((c == '+' || c == '-') && exponents.find(text_[end - 1]) != std::string::npos);
    };
    while (end < text_.size() && continues(text_[end])) {
      ++end;
    }
    return end;
  }

  std::size_t number(std::size_t start, const std::string& sign) {
    const auto begin = position_;
    const bool is_hex = starts_hex();
    const auto power = leading_power(text_.substr(begin));
    position_ = end_of_number();
    auto digits = power ? power->text : lower_case(text_.substr(begin, position_ - begin));
    if (digits.starts_with("0b") || (is_hex && digits.find('p') == std::string::npos)) {
      fail(begin, "a bit pattern goes in as name=0x..., and a hex float ends in p and an exponent");
    }
    if (reading_of_digits(digits) != BareDigits::decimal) {
      fail(begin, "if these are bits, give them as name=0b...; if it is a decimal, add .0");
    }
    const bool may_be_hex = digits.find_first_not_of("0123456789abcdef") == std::string::npos;
    const bool is_single = digits.ends_with('f');
    digits.resize(digits.size() - (is_single ? 1 : 0));
    const auto value = parse_number(as_literal(sign + digits));
    if (!value) {
      fail(begin, may_be_hex ? "not a number; bits in hex start with 0x, and a product needs a *"
                             : "not a number; write it as in 1.5e-3, and a product with a *");
    }
    return add({Node::Kind::number, start + 1, sign + digits, *value, nullptr, {}, is_single});
  }

  std::size_t named() {
    constexpr std::string_view python = "math.";
    const auto start = position_;
    const bool is_pythons = text_.substr(start).starts_with(python);
    const auto begin = position_ += is_pythons ? python.size() : 0;
    while (position_ < text_.size() && is_word(text_[position_])) {
      ++position_;
    }
    std::string name(text_.substr(begin, position_ - begin));
    if (name == "float" || name == "double" || (name == "int" && next() == '(')) {
      fail(start, "there are no casts; write to_f32(x), to_f64(x) or to_i32(x)");
    }
    if (next() == '(') {
      return call(start, name);
    }
    name = is_pythons && name == "e" ? "M_E" : name;
    if (const auto value = parse_number(as_literal(name)); value && !is_digit(name.front())) {
      if (!value->is_finite()) {
        name = value->is_infinite() ? "inf" : lower_case(name);
      }
      return add({Node::Kind::number, start + 1, name == "M_PI" ? "pi" : name, *value});
    }
    if (is_pythons) {
      fail(start, "no such constant");
    }
    return add({Node::Kind::variable, start + 1, name});
  }

  std::size_t call(std::size_t start, const std::string& written) {
    const auto name = lower_case(written);
    const Operation* operation = function_named(name);
    const bool is_single = operation == nullptr && name.ends_with('f');
    operation = is_single ? function_named(name.substr(0, name.size() - 1)) : operation;
    if (operation == nullptr || is_compound(operation->family)) {
      fail(start, operation == nullptr
                      ? fmt::format("no function '{}'; 'ulpscope check --help' lists them",
                                    excerpt(written))
                      : fmt::format("{} is several operations; write them out", name));
    }
    const auto opening = position_++;
    std::vector<std::size_t> operands;
    do {
      operands.push_back(binary(0));
    } while (take(','));
    close(opening);
    if (operands.size() != operation->arity) {
      fail(start, fmt::format("{} takes {} argument{}, not {}", written, operation->arity,
                              operation->arity == 1 ? "" : "s", operands.size()));
    }
    return add_call(start, operation, std::move(operands), is_single);
  }

  std::string_view text_;
  std::size_t position_ = 0;
  int depth_ = 0;
  Expression expression_;
  std::map<std::tuple<std::string, const Operation*, std::vector<std::size_t>, bool>, std::size_t>
      known_;
};

}  // namespace

Error error_at(std::string_view text, std::size_t column, std::string_view message) {
  constexpr std::size_t reach = 45;
  const auto first = column > reach ? column - reach : 0;
  std::string shown(text.substr(first, 2 * reach));
  // One character for each byte keeps the caret in its place.
  std::ranges::replace_if(shown, [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return Error("column {}: {}\n  {}\n  {}^", column, message, shown,
               std::string(column - 1 - first, ' '));
}

Expression parse_expression(std::string_view text) {
  if (text.size() > longest_expression) {
    throw Error("the expression is longer than the limit of {} characters",
                with_commas(longest_expression));
  }
  return Parser(text).parse();
}

}  // namespace ulpscope
