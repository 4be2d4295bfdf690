#include "support/words.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

std::vector<std::string> split_words(std::string_view text, Backslash backslash) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool is_escaped = false;
  for (const char byte : text) {
    if (std::exchange(is_escaped, false)) {
      words.back() += byte;
    } else if (byte == '\\' && backslash == Backslash::escapes && quote != '\'') {
      is_escaped = true;
    } else if (quote == 0 ? byte == '"' || byte == '\'' : byte == quote) {
      quote = quote == 0 ? byte : '\0';
    } else if (quote == 0 && whitespace.find(byte) != std::string_view::npos) {
      words.emplace_back();
    } else {
      words.back() += byte;
    }
  }
  if (quote != 0) {
    throw Error("a quote is left open in: {}", excerpt(text));
  }
  std::erase(words, "");
  return words;
}

}  // namespace ulpscope
