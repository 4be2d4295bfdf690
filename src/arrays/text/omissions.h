#pragma once

#include <utility>

#include "src/arrays/text/log_tokens.h"

namespace ulpscope {

/// R's tibbles end with a comment such as "# i 98 more rows".
bool tells_of_more_rows(std::string_view comment);

/// Follows a log's tokens, to find where numpy, PyTorch, pandas, Julia or R printed only the ends
/// of an array. An ellipsis in prose or in "step 1 ... 0.5" has fewer numbers on each side than
/// theirs, and is not within their brackets.
class OmissionWatch {
 public:
  /// True at the token that shows values to be left out.
  bool sees_omission(const LineTokens& token) {
    if (token.kind() == LineTokens::Kind::word) {
      return sees_omission_at_word(token);
    }
    return sees_omission_at_value();
  }

  /// Whether an omission may span the border between its text and that of the `next`.
  bool may_continue_in(const OmissionWatch& next) const {
    return follows_ellipsis_ || follows_dashes_ || (numbers_ > 0 && next.has_seen_ellipsis_);
  }

 private:
  static constexpr std::uint64_t least_numbers = 2;

  bool sees_omission_at_word(const LineTokens& token);
  bool sees_omission_at_value() {
    has_number_in_brackets_ = true;
    return ++numbers_ >= least_numbers && std::exchange(follows_ellipsis_, false);
  }

  std::uint64_t numbers_ = 0;   // Since the last word or ellipsis.
  std::uint64_t brackets_ = 0;  // Those that are open, since the last word.
  bool has_number_in_brackets_ = false;
  bool follows_ellipsis_ = false;  // One that had enough numbers before it.
  bool follows_dashes_ = false;    // A line of three, under a number.
  bool has_seen_ellipsis_ = false;
};

}  // namespace ulpscope
