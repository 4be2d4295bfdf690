#pragma once

#include "src/commands/check/record/overview.h"

namespace ulpscope::check {

/// Two targets that ran the same cases side by side.
struct TargetPair {
  const Run<Record>* run;
  std::string first;
  std::string second;
  bool is_main = false;                   // Both are main targets.
  std::vector<const Agreement*> parts{};  // Those in the usual formats and roundings.

  /// The sum of the parts in `area`, with no cases if there are none.
  Agreement total_in(Area area) const;

  /// Such as "host and sm_90 (modelled H100)".
  std::string label() const;
};

/// `run` must outlive them.
std::vector<TargetPair> pairs_in(const Run<Record>& run);

/// The sign of a zero and the bits of a NaN do not count.
std::uint64_t different_values(const Agreement& agreement);

}  // namespace ulpscope::check
