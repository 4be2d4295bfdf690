#pragma once

#include <string>
#include <string_view>

namespace ulpscope::ptx {

/// The words, strings and single marks of PTX text, without its comments.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : start_(text.data()), rest_(text) { advance(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }
  bool is_at_word() const;
  /// Of the next token, in the text.
  std::size_t offset() const { return next_.data() - start_; }

  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  std::string take_word();
  void skip_line();
  void skip_past(std::string_view token);

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  void advance();
  void skip_blanks();

  const char* start_;
  std::string_view rest_;
  std::string_view next_;
  int line_ = 1;
};

}  // namespace ulpscope::ptx
