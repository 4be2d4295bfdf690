#pragma once

#include "src/commands/check/record/record.h"

// The cells and witnesses that several parts of check's document have in common.
namespace ulpscope::check {

/// One way in which one result deviates.
struct DeviationExample {
  const Result* result;
  const Variant* variant;

  /// Lower for a better example: what is not documented comes first, and then the common formats.
  int rank() const;

  /// Without an expected result where no result is the right one.
  Witness witness() const;

  /// What IEEE 754 says of the behaviour, and who documents it. Empty for one of a later version.
  std::string standing() const;

  Card card(const Record& record) const;
};

/// For the behaviour that `title` names: '!' not documented, 'x' documented, '.' not seen, or else
/// not tested.
Cell mark_cell(char mark, const std::string& title);

inline constexpr const char* marks_note =
    "yes: as documented. FINDING: beyond what is documented. -: not seen. Blank: not tested.";

/// A figure of `result` that opens its worst case, and is marked if the result has a finding.
Cell error_cell(const Record& record, const Result& result, const std::string& figure);

/// An error relative to the size of the terms.
std::string describe_scaled(double error);

/// The title of a card that is folded under a sentence that has already given the example.
inline constexpr const char* folded_card_title = "The bits, and a command that shows them again";

}  // namespace ulpscope::check
