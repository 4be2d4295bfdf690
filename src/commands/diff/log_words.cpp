#include "src/commands/diff/log_words.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace ulpscope::diff {
namespace {

std::string describe_token(const ArrayFile& file, const std::optional<LogToken>& token) {
  if (!token) {
    return file.name + (file.words ? " has no more" : " has none");
  }
  return fmt::format(
      "{}:{}:{} has '{}'", file.name, token->place.line, token->place.column,
      excerpt(token->is_number || token->doubt.empty() ? token->text : token->doubt));
}

std::string doubt_at(const std::optional<LogToken>& token) {
  if (!token || token->doubt.empty()) {
    return "";
  }
  return token->doubt.starts_with('\t')
             ? "the tabs before it are ambiguous: give --as table if they leave a cell empty, or "
               "--as log if they only align"
             : "the comma is ambiguous: give --decimal comma, or --decimal point if it parts two "
               "numbers (comma,point if only A has decimal commas); digits may not be grouped";
}

}  // namespace

DiffProblem WordDifference::problem(const std::string& name, std::string_view start,
                                    const std::string& remedy) const {
  return {doubt.empty() ? "words" : "unreadable", name,
          fmt::format("{} where {}; {}", start, where, doubt.empty() ? remedy : doubt)};
}

std::optional<WordDifference> first_word_difference(const ArrayFile& a, const ArrayFile& b) {
  if (a.words && b.words && a.words->digest == b.words->digest) {
    return std::nullopt;
  }
  const auto tokens_of = [](const ArrayFile& file) -> std::function<std::optional<LogToken>()> {
    return file.words ? file.words->read() : [] { return std::optional<LogToken>{}; };
  };
  const auto next_of_a = tokens_of(a);
  const auto next_of_b = tokens_of(b);
  for (auto x = next_of_a(), y = next_of_b(); x || y; x = next_of_a(), y = next_of_b()) {
    const bool is_unlike =
        !x || !y || x->is_number != y->is_number || (!x->is_number && x->text != y->text);
    if (is_unlike || x->doubt != y->doubt) {
      // A number against a word is a difference, however the tabs before the number are read.
      const auto doubt_in = [&](const auto& token) {
        return is_unlike && token && token->is_number ? "" : doubt_at(token);
      };
      return WordDifference{describe_token(a, x) + " and " + describe_token(b, y),
                            std::max(doubt_in(x), doubt_in(y))};
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::diff
