#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ulpscope {

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  auto start = text.find_first_not_of(separators);
  while (start != std::string_view::npos) {
    const auto end = text.find_first_of(separators, start);
    pieces.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const auto& piece : pieces) {
    if (&piece != pieces.data()) {
      text += separator;
    }
    text += piece;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  const auto start = text.find_first_not_of(whitespace);
  if (start == std::string_view::npos) {
    return {};
  }
  return text.substr(start, text.find_last_not_of(whitespace) + 1 - start);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::string shown;
  for (const unsigned char byte : text.substr(0, longest)) {
    shown += byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte)
                                      : std::string(1, static_cast<char>(byte));
  }
  return text.size() > longest ? shown + "..." : shown;
}

std::string with_commas(unsigned long long number) {
  auto digits = std::to_string(number);
  for (auto position = digits.size(); position > 3; position -= 3) {
    digits.insert(position - 3, ",");
  }
  return digits;
}

}  // namespace ulpscope
