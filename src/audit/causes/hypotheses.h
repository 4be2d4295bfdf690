#pragma once

#include "src/audit/builds/build.h"

namespace ulpscope {

/// What a target's macros may have made of the source. No flag can switch one of these off, so each
/// counts only if it gives the target's bits for a series of other points.
struct SourceVariant {
  const Format* narrowed_factors = nullptr;
  const Format* narrowed_sums = nullptr;
  bool reverses_arrays = false;
};

SourceVariant find_source_variant(const AuditedFunction& function, Build& build);

/// A replay that gives `observed`, from among the liberties that the build's canary and flags
/// suggest, with as few rewrites as were found to do.
std::optional<ReplayTrace> replay_giving(const AuditedFunction& function, Build& build,
                                         WordSpan point, WordSpan observed,
                                         const SourceVariant& variant);

}  // namespace ulpscope
