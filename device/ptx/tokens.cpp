#include "device/ptx/tokens.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

bool is_in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '%' || c == '$';
}

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const auto found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

}  // namespace

void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = static_cast<unsigned char>(rest_.front()) <= ' ' ? 1 : 0;
    if (rest_.starts_with("//")) {
      length = length_through(rest_, "\n", 2);
    } else if (rest_.starts_with("/*")) {
      length = length_through(rest_, "*/", 2);
    }
    if (length == 0) {
      return;
    }
    line_ += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
    rest_.remove_prefix(length);
  }
}

void Tokens::advance() {
  skip_blanks();
  std::size_t length = 0;
  while (length < rest_.size() &&
         (is_in_word(rest_[length]) || rest_.substr(length).starts_with("::"))) {
    length += rest_[length] == ':' ? 2 : 1;
  }
  if (length == 0) {
    length = rest_.starts_with('"') ? length_through(rest_, "\"", 1) : 1;
  }
  // cuda_fp16.h leaves out the space in ".reg .b32".
  constexpr std::string_view registers = ".reg";
  next_ = rest_.substr(0, rest_.starts_with(".reg.") ? registers.size() : length);
  rest_.remove_prefix(next_.size());
}

bool Tokens::is_at_word() const { return !next_.empty() && is_in_word(next_.front()); }

std::string_view Tokens::take() {
  const auto token = next_;
  if (token.empty()) {
    fail("more");
  }
  advance();
  return token;
}

bool Tokens::take_if(std::string_view token) { return next_ == token && !take().empty(); }

void Tokens::expect(std::string_view token) {
  if (!take_if(token)) {
    fail(fmt::format("'{}'", token));
  }
}

std::string Tokens::take_word() {
  if (!is_at_word()) {
    fail("a name");
  }
  return std::string(take());
}

void Tokens::skip_line() {
  for (const int line = line_; line_ == line && !next_.empty();) {
    advance();
  }
}

void Tokens::skip_past(std::string_view token) {
  while (take() != token) {
  }
}

void Tokens::fail(std::string_view expected) const {
  throw Error("PTX line {}: expected {}, not '{}'", line_, expected, excerpt(next_));
}

}  // namespace ulpscope::ptx
