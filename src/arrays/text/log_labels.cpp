#include "src/arrays/text/log_labels.h"

#include <utility>

#include "src/arrays/text/log_tokens.h"
#include "src/arrays/text/pattern.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::vector<std::string> matches_of(const Pattern& pattern, std::string_view text) {
  std::vector<std::string> all;
  for (std::size_t start = 0; const auto found = pattern.find(text, start);) {
    all.emplace_back(*found);
    start = static_cast<std::size_t>(found->end() - text.begin());
  }
  return all;
}

bool is_name(const std::string& name) {
  Number number;
  return name.find('=') == name.npos && !name.ends_with(':') &&
         !(scan_number(name, '.', number) && number.text.size() == name.size());
}

/// Whether the `mark` closes an aside such as "(best)" or "*new*", which begins with the `clause`.
bool closes_aside(std::string_view before, std::string_view clause, char mark) {
  if (mark == ')') {
    return std::ranges::count(clause, '(') <= std::ranges::count(clause, ')');
  }
  if (mark == '*' || mark == '"' || mark == '\'') {
    return before.ends_with(mark);
  }
  return mark == '}' || mark == '!' || (mark == '>' && clause.find('<') == clause.npos);
}

/// Whether the `words`, which the `rest` follows, are a message's level or a time such as "3s -".
bool is_preamble(std::span<const std::string_view> words, std::string_view rest) {
  const auto first = words.front();
  if (words.size() == 1 && (first == "INFO" || first == "DEBUG")) {
    return rest.starts_with(' ');
  }
  return is_digit(first[0]) && first.ends_with('s') && rest.size() > 3 && rest.starts_with(" - ") &&
         is_letter(rest[3]);
}

}  // namespace

std::vector<std::string> names_of_columns(std::string_view line, std::size_t count,
                                          bool needs_gaps) {
  static const Pattern phrase(R"([^\s,;|]++(?: [^\s,;|]++)*+)");
  static const Pattern word_with_unit(R"([^\s,;|]++(?: (?:\([^()]*+\)|\[[^][]*+\]))?)");
  line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
  auto names = matches_of(phrase, line);
  if (needs_gaps && names.size() < 2) {
    return {};
  }
  if (names.size() != count) {
    names = matches_of(word_with_unit, line);
  }
  return names.size() == count && std::ranges::all_of(names, is_name) ? names
                                                                      : std::vector<std::string>{};
}

std::vector<std::string> names_above(std::string_view header, std::string_view row,
                                     std::span<const std::string_view> numbers) {
  if (header.find("  ") == header.npos || header.find_first_of(",;|\t") != header.npos) {
    return {};
  }
  std::vector<std::string> names;
  auto start = header.find_first_not_of("#%! ");
  for (const auto number : numbers) {
    const auto end = static_cast<std::size_t>(number.end() - row.begin());
    if (end <= start || end > header.size() || header[end - 1] == ' ' ||
        (end < header.size() && header[end] != ' ')) {
      return {};
    }
    names.emplace_back(trim(header.substr(start, end - start)));
    if (names.back().find("  ") != std::string::npos || !is_name(names.back())) {
      return {};
    }
    start = end;
  }
  return trim(header.substr(start)).empty() ? names : std::vector<std::string>{};
}

std::string last_phrase(std::string_view text, bool follows_number) {
  constexpr std::size_t most_words = 4;
  constexpr std::size_t longest = 80;
  text.remove_prefix(text.size() - std::min(text.size(), 4 * longest));
  std::vector<std::string_view> words;
  bool is_new_clause = false;
  bool starts_with_unit = false;
  for (LineTokens token(text, '.'); token.next();) {
    const auto word = token.text();
    if (!is_wordy(word[0]) && word.size() == 1) {
      is_new_clause |= std::string_view(",;|:=]").find(word[0]) != std::string_view::npos;
      if (!words.empty()) {
        const std::string_view clause(words.front().begin(), word.begin());
        // The arrow in "run->loss" closes nothing.
        is_new_clause |=
            closes_aside({text.begin(), clause.begin()}, clause, word[0]) && !clause.ends_with('-');
      }
    } else if (!std::string_view(word.end(), text.end()).starts_with('(') ||
               (word != "tensor" && lower_case(word) != "array" && !word.starts_with("np."))) {
      if (std::exchange(is_new_clause, false) || std::exchange(starts_with_unit, false)) {
        words.clear();
      }
      starts_with_unit = std::exchange(follows_number, false) && is_unit(word);
      words.push_back(word);
      is_new_clause = is_preamble(words, {word.end(), text.end()});
    }
  }
  if (words.empty() || (starts_with_unit && trim(text).ends_with(','))) {
    return "";
  }
  std::string_view phrase(words[words.size() - std::min(words.size(), most_words)].begin(),
                          words.back().end());
  // The limit on words may have cut into an aside.
  if (const auto close = phrase.find(')'); close < phrase.find('(')) {
    phrase = {std::ranges::find_if(phrase.substr(close), is_wordy), phrase.end()};
  }
  for (const std::string_view pair : {"()", "[]"}) {
    if (phrase.end() != text.end() && *phrase.end() == pair[1] &&
        phrase.find(pair[0]) != phrase.npos) {
      phrase = {phrase.begin(), phrase.end() + 1};
    }
  }
  return join(split(phrase.substr(0, longest)), " ");
}

bool may_list_labels(std::string_view text, bool follows_number) {
  while (!text.empty() && !is_wordy(text.back())) {
    text.remove_suffix(1);
  }
  const auto mark = text.find_last_of(",;:|]");
  if (mark == text.npos) {
    return false;
  }
  const auto before = trim(text.substr(0, text[mark] == ']' ? text.rfind('[', mark) : mark));
  return std::ranges::any_of(before, is_wordy) && !(follows_number && is_unit(before));
}

}  // namespace ulpscope
