#pragma once

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// One thing that a build's flags let its compiler do, and the flags that forbid just that.
struct FlagSwitch {
  Cause cause;
  std::string flag;  // The narrowest that grants it.
  FlagChange off;
  /// Its switch also takes away what other causes need, so it tells only once those are off.
  bool is_wide = false;
  std::string call{};                   // Of a vector routine: the function that it stands for,
  std::vector<std::string> routines{};  // its own names,
  FlagChange remedy{};                  // and what a user's build needs in the place of `off`.

  const FlagChange& advised() const { return remedy.empty() ? off : remedy; }
};

/// Those that the build may be taking, the narrowest first.
std::vector<FlagSwitch> switches_of(const Build& build);

/// The one that would account for `cause`, if the build has it.
std::optional<FlagSwitch> switch_for(const Build& build, Cause cause);

/// The flags that the user gave for `build` and not for `other`.
std::vector<std::string> own_flags(const Build& build, const Build& other);

/// Both changes at once.
FlagChange combined(FlagChange first, const FlagChange& second);

/// Such as "add -ffp-contract=off".
std::string describe(const FlagChange& change);

}  // namespace ulpscope::audit
