#pragma once

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// What a target's macros may have made of the source. No flag can switch one of these off, so each
/// counts only if it gives the target's bits for a series of other points.
struct SourceVariant {
  const Format* narrowed_factors = nullptr;
  const Format* narrowed_sums = nullptr;
  bool reverses_arrays = false;

  friend bool operator==(const SourceVariant&, const SourceVariant&) = default;
};

SourceVariant find_source_variant(const AuditedFunction& function, Build& build);

/// One way for the reference to arrive at a build's bits.
struct Replay {
  const AuditedFunction* function;
  Build* build;
  Words point;  // As the source variant reads it.
  ReplayRules rules;
  ReplayTrace trace;
  /// Whether it also gives the build's bits at points all around. Among many rewrites, one may give
  /// them at a single point by chance.
  bool holds_nearby = false;

  /// An instruction of another program is taken for the one at the same place in this.
  StepRewrite rewrite_at(const ir::Instruction& instruction) const;
};

/// A replay that gives that output of `observed`, from among the causes that the build's canary
/// and flags suggest, with as few rewrites as were found to do.
std::optional<Replay> replay_giving(const AuditedFunction& function, Build& build, WordSpan point,
                                    WordSpan observed, std::size_t output,
                                    const SourceVariant& variant);

}  // namespace ulpscope::audit
