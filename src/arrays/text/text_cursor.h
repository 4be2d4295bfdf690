#pragma once

#include "src/arrays/text/source.h"
#include "support/context.h"

namespace ulpscope {

/// Goes through a text however long its lines are, and knows the place.
class TextCursor {
 public:
  /// No number has more bytes.
  static constexpr std::size_t sight = 32768;

  explicit TextCursor(SharedStorage file) : file_(std::move(file)), size_(file_->size()) {
    take("\xef\xbb\xbf");
    line_start_ = offset();
  }

  /// At least the next `sight` bytes, or all that are left. Valid until the next call.
  std::string_view ahead() {
    if (window_.size() - at_ < sight && start_ + window_.size() < size_) {
      throw_if_interrupted();
      start_ += std::exchange(at_, 0);
      window_ = file_->bytes(start_, 16 * sight);
    }
    return {window_.data() + at_, window_.size() - at_};
  }

  /// 0 at the end.
  char peek() { return ahead().empty() ? '\0' : window_[at_]; }

  /// They must be in sight, and hold no line's end.
  void pass(std::size_t bytes) { at_ += bytes; }

  bool take(std::string_view text) {
    const bool is_there = ahead().starts_with(text);
    pass(is_there ? text.size() : 0);
    return is_there;
  }

  void skip_blanks() {
    for (char byte = peek(); is_blank(byte); byte = peek()) {
      pass(1);
      if (byte == '\n') {
        ++line_;
        line_start_ = offset();
      }
    }
  }

  Place place() const { return {line_, offset() - line_start_ + 1}; }

 private:
  std::uint64_t offset() const { return start_ + at_; }

  SharedStorage file_;
  std::uint64_t size_;
  std::string window_;
  std::uint64_t start_ = 0;
  std::size_t at_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t line_start_ = 0;
};

}  // namespace ulpscope
