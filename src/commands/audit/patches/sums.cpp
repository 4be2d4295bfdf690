#include "src/commands/audit/patches/sums.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <span>

#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Factors = std::pair<std::string, std::string>;

/// A word, a number, an operator, or all between two brackets.
struct Piece {
  enum class Kind : std::uint8_t { operand, sign, product, joint, separator };

  std::string space;  // What precedes it.
  std::string text;
  Kind kind;
  std::optional<Factors> factors{};  // If it is a product in parentheses.
};

using Pieces = std::span<const Piece>;

std::string text_of(Pieces pieces) {
  std::string text;
  for (const Piece& one : pieces) {
    text += (text.empty() ? "" : one.space) + one.text;
  }
  return text;
}

bool is_binary(Pieces pieces, std::size_t index, Piece::Kind kind) {
  return index > 0 && pieces[index].kind == kind && pieces[index - 1].kind == Piece::Kind::operand;
}

std::vector<Pieces> terms_of(Pieces sum) {
  std::vector<Pieces> terms;
  std::size_t start = 0;
  for (std::size_t index = 1; index <= sum.size(); ++index) {
    if (index == sum.size() || is_binary(sum, index, Piece::Kind::sign)) {
      terms.push_back(sum.subspan(start, index - start));
      start = index + 1;
    }
  }
  return terms;
}

std::optional<Factors> factors_of(Pieces term) {
  for (std::size_t index = term.size(); index-- > 0;) {
    if (is_binary(term, index, Piece::Kind::product)) {
      return term[index].text == "*" ? std::optional(Factors{text_of(term.first(index)),
                                                             text_of(term.subspan(index + 1))})
                                     : std::nullopt;
    }
  }
  return term.size() == 1 ? term[0].factors : std::nullopt;
}

std::string negated(const std::string& text) {
  return text.find_first_of("+-") == std::string::npos ? "-" + text : "-(" + text + ")";
}

class SumRewriter {
 public:
  /// Without an `fma`, it writes Fortran's parentheses.
  SumRewriter(std::string_view code, std::string fma, bool fixes_order)
      : rest_(code), fma_(std::move(fma)), fixes_order_(fixes_order) {}

  std::string run() {
    std::string text;
    while (!rest_.empty()) {
      text += rewritten(read_pieces());
      text += take(1);
    }
    return text;
  }

 private:
  bool is_fortran() const { return fma_.empty(); }

  std::string take(std::size_t length) {
    const std::string text(rest_.substr(0, length));
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string take(const std::regex& pattern) {
    std::cmatch found;
    return std::regex_search(rest_.data(), rest_.data() + rest_.size(), found, pattern,
                             std::regex_constants::match_continuous)
               ? take(found.length())
               : "";
  }

  /// Brackets after most names hold indices or arguments of any type, and stay as they are.
  Piece read_group(std::string space, const std::string& before) {
    static const std::regex of_numbers(
        "(d?(sqrt|exp|log|log10|a?sin|a?cos|a?tan|atan2|tanh|pow|f?abs|fmin|fmax|sum)f?|return)?");
    const std::string_view whole = rest_;
    const bool is_index = take(1) == "[" || !std::regex_match(lower_case(before), of_numbers);
    const auto inside = read_pieces();
    const auto text = "(" + rewritten(inside) + take(1);
    if (is_index) {
      const bool is_condition = before == "if" || before == "for" || before == "while";
      return {std::move(space), std::string(whole.substr(0, whole.size() - rest_.size())),
              is_condition ? Piece::Kind::separator : Piece::Kind::operand};
    }
    const bool is_term = terms_of(inside).size() == 1 &&
                         std::ranges::count(inside, Piece::Kind::separator, &Piece::kind) == 0;
    return {std::move(space), text, Piece::Kind::operand,
            is_term && !is_fortran() ? factors_of(inside) : std::nullopt};
  }

  /// Up to a closing bracket.
  std::vector<Piece> read_pieces() {
    using enum Piece::Kind;
    static const std::regex space_in_c(R"((\s|//[^\n]*|/\*[^*]*\*/)*)");
    static const std::regex space_in_fortran(R"((\s|&|![^\n]*)*)");
    static const std::regex word(R"((\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?\w*|\w+)");
    static const std::regex other(R"(\*\*|->|::|\+\+|--|[-+*/]=|\.[A-Za-z]+\.(?=[\s(])|[^])");
    std::vector<Piece> pieces;
    for (;;) {
      auto space = take(is_fortran() ? space_in_fortran : space_in_c);
      if (rest_.empty() || rest_[0] == ')' || rest_[0] == ']') {
        if (!space.empty()) {
          pieces.push_back({std::move(space), "", separator});
        }
        return pieces;
      }
      if (rest_[0] == '(' || rest_[0] == '[') {
        const bool follows_name = !pieces.empty() && pieces.back().kind == operand;
        pieces.push_back(read_group(std::move(space), follows_name ? pieces.back().text : ""));
      } else if (const auto name = take(word); !name.empty()) {
        pieces.push_back({space, name, name == "return" || name == "else" ? separator : operand});
      } else {
        const auto text = take(other);
        auto kind = text == "+" || text == "-" ? sign : separator;
        if (text == "*" || text == "/" || (text == "%" && !is_fortran())) {
          kind = product;
        } else if (text == "**" || text == "->" || text == "::" || text == "." || text == "%") {
          kind = joint;
        }
        pieces.push_back({space, text, kind});
      }
    }
  }

  std::string fused(const Factors& factors, bool is_negative, const std::string& addend) const {
    return fmt::format("{}({}, {}, {})", fma_, is_negative ? negated(factors.first) : factors.first,
                       factors.second, addend);
  }

  std::string sum(Pieces pieces) const {
    const auto terms = terms_of(pieces);
    if (terms.size() < 2 || std::ranges::any_of(terms, &Pieces::empty)) {
      return text_of(pieces);
    }
    const auto guarded = [&](Pieces term) {
      return is_fortran() && factors_of(term) ? "(" + text_of(term) + ")" : text_of(term);
    };
    std::string text = guarded(terms[0]);
    for (std::size_t index = 1; index < terms.size(); ++index) {
      const Piece& sign = terms[index].data()[-1];
      const bool subtracts = sign.text == "-";
      const auto first = index == 1 ? factors_of(terms[0]) : std::nullopt;
      if (const auto own = factors_of(terms[index]); own && !is_fortran()) {
        text = fused(*own, subtracts, text);
      } else if (first && !is_fortran()) {
        text = fused(*first, false, subtracts ? negated(text_of(terms[1])) : text_of(terms[1]));
      } else {
        text = fixes_order_ && index > 1 ? "(" + text + ")" : text;
        text += sign.space + sign.text + terms[index][0].space + guarded(terms[index]);
      }
    }
    return text;
  }

  std::string rewritten(Pieces pieces) const {
    std::string text;
    for (Pieces target; !pieces.empty();) {
      const auto end = std::ranges::find(pieces, Piece::Kind::separator, &Piece::kind);
      const Pieces part(pieces.begin(), end);
      const auto factors = terms_of(part).size() == 1 ? factors_of(part) : std::nullopt;
      if (factors && !target.empty() && (text.ends_with("+=") || text.ends_with("-="))) {
        const bool subtracts = text.ends_with("-=");
        text.erase(text.size() - 2, 1);
        text += part[0].space + fused(*factors, subtracts, text_of(target));
      } else if (!part.empty()) {
        text += part[0].space + sum(part);
      }
      text += end == pieces.end() ? "" : end->space + end->text;
      target = part;
      pieces = pieces.subspan(std::min(part.size() + 1, pieces.size()));
    }
    return text;
  }

  std::string_view rest_;
  std::string fma_;
  bool fixes_order_;
};

}  // namespace

std::string with_fused_products(const std::string& code, const std::string& fma) {
  return SumRewriter(code, fma, false).run();
}

std::string with_parentheses(const std::string& code, bool fixes_order) {
  return SumRewriter(code, "", fixes_order).run();
}

}  // namespace ulpscope::audit
