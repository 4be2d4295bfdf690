#pragma once

#include "src/commands/audit/builds/switches.h"

namespace ulpscope::audit {

/// One reason why two builds differ at a point.
struct Reason {
  Cause cause;
  int side;  // The build that has the cause.
  std::optional<ir::Site> site{};
  std::string call{};  // The library function, if the cause lies in one.
  bool is_replayed = false;
  std::optional<FlagSwitch> flag_switch{};  // Switching it off changed the result.
  std::vector<std::string> macros{};        // That make the source differ.
  const ir::Program* program = nullptr;     // That of `site`, if it is not the function's own.

  /// Reasons with one key are one cause to the user.
  std::pair<std::string, std::string> key() const {
    return {std::string(name_of(facts_of(cause).kind)), call};
  }
};
using Reasons = std::vector<Reason>;

}  // namespace ulpscope::audit
