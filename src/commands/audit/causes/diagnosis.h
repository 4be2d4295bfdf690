#pragma once

#include "src/commands/audit/builds/gap.h"
#include "src/commands/audit/causes/hypotheses.h"
#include "src/commands/audit/causes/reason.h"

namespace ulpscope::audit {

/// Why the builds differ in one output: of those that `pair` compares, the one that differs most.
/// Replays each build's bits and sees where the replays diverge, and has a switch confirm what it
/// can. Failing that it turns the builds' switches off, singly and then together. Never empty.
Reasons diagnose(const Pair& pair, WordSpan point,
                 const std::array<SourceVariant, 2>& variants = {});

/// A flag that the user gave for one build only, without which the two agree at the point.
std::optional<std::pair<int, std::string>> deciding_flag(const Pair& pair, WordSpan point);

}  // namespace ulpscope::audit
