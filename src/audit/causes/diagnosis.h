#pragma once

#include "src/audit/builds/gap.h"
#include "src/audit/builds/switches.h"
#include "src/audit/causes/hypotheses.h"

namespace ulpscope {

/// One reason why two builds differ at a point.
struct Reason {
  Cause cause;
  int side;  // The build whose doing it is.
  std::optional<ir::Site> site{};
  std::string call{};  // The library function, if the cause lies in one.
  bool is_replayed = false;
  std::optional<Liberty> liberty{};  // Switching it off changed the result.

  /// Reasons with one key are one cause to the user.
  std::pair<std::string, std::string> key() const {
    return {std::string(name_of(facts_of(cause).kind)), call};
  }
};

/// Replays each build's bits and sees where the replays part, and has a switch confirm what it can.
/// Failing that it switches the builds' liberties off, singly and then together. Never empty.
std::vector<Reason> diagnose(const Pair& pair, WordSpan point,
                             const std::array<SourceVariant, 2>& variants = {});

/// A flag that the user gave for one build only, without which the two agree at the point.
std::optional<std::pair<int, std::string>> deciding_flag(const Pair& pair, WordSpan point);

}  // namespace ulpscope
