#include "src/arrays/text/fields.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace ulpscope {
namespace {

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return trim(text);
}

void classify(Field& field, char decimal_mark) {
  const auto text = field.text;
  using enum Field::Kind;
  if (text.empty()) {
    field.kind = empty;
  } else if (scan_number(text, decimal_mark, field.number) &&
             field.number.text.size() == text.size()) {
    field.kind = number;
  } else if (text == "NA" || text == "N/A" || text == "n/a" || text == "#N/A") {
    field.kind = missing;
  } else {
    field.kind = text.size() > 1 && text.find_first_not_of('*') == text.npos ? asterisks : word;
  }
}

}  // namespace

bool touches_next_field(const Number& number, std::string_view rest, char decimal_mark) {
  Number next;
  // Two whole numbers with a sign between them are a date or a range.
  return rest.starts_with("**") ||
         (!rest.empty() &&
          (is_sign(rest[0]) || (is_digit(rest[0]) && number.last_place != INT_MAX)) &&
          scan_number(rest, decimal_mark, next) && !(number.is_integer && next.is_integer));
}

void Fields::next_with_care(Field& field) {
  const bool by_blanks = dialect_.separator == ' ';
  const auto end_from = [&](std::size_t start) {
    const auto found = std::find_if(rest_.begin() + start, rest_.end(), [&](char byte) {
      return by_blanks ? is_blank(byte) : byte == dialect_.separator;
    });
    return static_cast<std::size_t>(found - rest_.begin());
  };
  if (rest_.starts_with('"')) {
    auto close = rest_.find('"', 1);
    while (close != rest_.npos && rest_.substr(close).starts_with("\"\"")) {
      close = rest_.find('"', close + 2);
    }
    if (close == rest_.npos) {
      field.kind = Field::Kind::unclosed_quote;
      field.text = rest_;
      pass(rest_.size());
      return;
    }
    const auto end = end_from(close);
    const auto whole = without_blanks(rest_.substr(0, end));
    field.text = whole.size() == close + 1 ? without_blanks(whole.substr(1, close - 1)) : whole;
    pass(end);
  } else if (by_blanks && scan_number(rest_, dialect_.decimal_mark, field.number) &&
             touches_next_field(field.number, rest_.substr(field.number.text.size()),
                                dialect_.decimal_mark)) {
    field.kind = Field::Kind::number;
    field.text = field.number.text;
    rest_.remove_prefix(field.text.size());
    return;
  } else {
    const auto end = end_from(0);
    field.text = without_blanks(rest_.substr(0, end));
    pass(end);
  }
  classify(field, dialect_.decimal_mark);
}

bool is_comment(std::string_view line) {
  const auto* first = std::ranges::find_if_not(line, is_blank);
  if (first == line.end() || *first != '#') {
    return false;
  }
  // A spreadsheet's error stands where a value should.
  const std::string_view rest(first + 1, line.end());
  return std::ranges::none_of(
      std::array{"N/A", "NUM!", "DIV/0!", "VALUE!", "REF!", "NAME?", "NULL!", "SPILL!", "CALC!"},
      [&](const char* error) { return rest.starts_with(error); });
}

bool is_empty_row(std::string_view line, char separator) {
  return std::ranges::all_of(
      line, [&](char byte) { return byte == separator || is_blank(byte) || byte == '"'; });
}

}  // namespace ulpscope
