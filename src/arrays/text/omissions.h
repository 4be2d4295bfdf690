#pragma once

#include <utility>

#include "src/arrays/text/log_tokens.h"

namespace ulpscope {

/// R's tibbles end with a comment such as "# i 98 more rows".
bool tells_of_more_rows(std::string_view comment);

/// Follows a log's tokens, to find where numpy, PyTorch, pandas, Julia or R printed only the ends
/// of an array. An ellipsis in prose or in "step 1 ... 0.5" has fewer numbers on each side than
/// theirs.
class OmissionWatch {
 public:
  /// True at the token that shows values to be left out.
  bool sees_omission(const LineTokens& token) {
    if (token.kind() == LineTokens::Kind::word) {
      return sees_omission_at_word(token);
    }
    return ++numbers_ >= least_numbers && std::exchange(follows_ellipsis_, false);
  }

  /// Whether an omission may span the border between its text and that of the `next`.
  bool may_continue_in(const OmissionWatch& next) const {
    return follows_ellipsis_ || follows_dashes_ || (numbers_ > 0 && next.has_seen_ellipsis_);
  }

 private:
  static constexpr std::uint64_t least_numbers = 2;

  bool sees_omission_at_word(const LineTokens& token);

  std::uint64_t numbers_ = 0;      // Since the last word or ellipsis.
  bool follows_ellipsis_ = false;  // One that had enough numbers before it.
  bool follows_dashes_ = false;    // A line of three, under a number.
  bool has_seen_ellipsis_ = false;
};

}  // namespace ulpscope
