#include "support/words.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char byte : text) {
    if (quote == 0 ? byte == '"' || byte == '\'' : byte == quote) {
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
