#pragma once

#include "src/audit/builds/build.h"

namespace ulpscope {

/// One thing that a build's flags let its compiler do, and the flags that forbid just that.
struct Liberty {
  Cause cause;
  std::string flag;  // The narrowest that grants it.
  FlagChange off;
};

/// Those that the build may be taking, the narrowest first.
std::vector<Liberty> liberties_of(const Build& build);

/// The one that would account for `cause`, if the build has it.
std::optional<Liberty> liberty_for(const Build& build, Cause cause);

/// The flags that the user gave for `build` and not for `other`.
std::vector<std::string> own_flags(const Build& build, const Build& other);

/// Such as "add -ffp-contract=off".
std::string describe(const FlagChange& change);

}  // namespace ulpscope
