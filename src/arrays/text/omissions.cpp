#include "src/arrays/text/omissions.h"

#include "src/arrays/text/fields.h"
#include "src/arrays/text/pattern.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// What stands between the numbers of a printed array, and after an imaginary part.
bool is_part_of_array(std::string_view word) {
  if (word.size() == 1) {
    const char mark = word[0];
    return mark == ',' || mark == ';' || mark == '[' || mark == ']' || mark == '(' || mark == ')' ||
           mark == '|' || is_sign(mark) || mark == 'j';
  }
  return word == "im" || word.starts_with("np.") || word == "\u2502" || word == "\u2506";
}

/// pandas prints dots in each column for the rows that it leaves out.
bool is_row_of_dots(std::string_view line) {
  if (line.find_first_not_of(". ") != line.npos) {
    return false;
  }
  const auto cells = split(line);
  return cells.size() > 1 && std::ranges::all_of(cells, [](const std::string& cell) {
           return cell == ".." || cell == "...";
         });
}

}  // namespace

bool tells_of_more_rows(std::string_view comment) {
  static const Pattern pattern(R"(^# \S{1,3} (?:with )?[\d,]+ more (?:row|variable))");
  return comment.find(" more ") != comment.npos && pattern.find(comment).has_value();
}

bool OmissionWatch::sees_omission_at_word(const LineTokens& token) {
  auto word = token.text();
  // R's data.table prints "---", and goes on with a row's number and a colon.
  if (word == "-" && trim(token.line()) == "---") {
    follows_dashes_ = std::exchange(numbers_, 0) > 0 || follows_dashes_;
    follows_ellipsis_ = false;
    has_seen_ellipsis_ = true;
    return false;
  }
  if ((std::exchange(follows_dashes_, false) && word == ":" && numbers_ == 1) ||
      (word == "#" && token.position() == 0 && tells_of_more_rows(token.line()))) {
    return true;
  }
  if (word == ".") {
    const auto before = token.line().substr(0, token.position());
    if (before.ends_with('.')) {
      return false;
    }
    if (std::all_of(before.rbegin(), before.rend(), is_blank) && is_row_of_dots(token.line())) {
      return true;
    }
    word = token.line().substr(token.position());
    word = word.substr(0, word.find_first_not_of('.'));
  }
  if (word == "True" || word == "False") {
    return sees_omission_at_value();
  }
  if (word == "[" || word == "]") {
    has_number_in_brackets_ &= brackets_ > 0;
    brackets_ += word == "[" ? 1 : -std::min<std::uint64_t>(brackets_, 1);
  }
  if (is_ellipsis(word)) {
    const auto before = token.line().substr(0, token.position());
    if ((brackets_ > 0 && has_number_in_brackets_) || before.ends_with("tensor(") ||
        before.ends_with("([")) {
      return true;
    }
    follows_ellipsis_ = numbers_ >= least_numbers || (follows_ellipsis_ && numbers_ == 0);
    has_seen_ellipsis_ = true;
    numbers_ = 0;
  } else if (!is_part_of_array(word)) {
    follows_ellipsis_ = false;
    numbers_ = brackets_ = 0;
  }
  // R ends with: [ reached getOption("max.print") -- omitted 5 entries ]
  constexpr std::size_t reach = 32;
  return word == "max.print" &&
         token.line().substr(token.position(), reach).find("omitted") != std::string_view::npos;
}

}  // namespace ulpscope
