#pragma once

#include "src/commands/audit/builds/build.h"

// Tells a loop that does not end from one that is only slow.
namespace ulpscope::audit {

/// Whether the source does little work at a point where `build` ends. Its own time cannot say,
/// since its compiler may have replaced a long loop by a formula, so a control keeps the loops.
bool does_little_work(Build& build, WordSpan point);

/// A build that ran out of full patience at the point is said to hang only if another build shows
/// that the source does little work there. Otherwise its answer is marked as too slow.
void mark_slow_builds(std::span<Build* const> builds, std::span<Answers> answers, WordSpan point);

}  // namespace ulpscope::audit
