#pragma once

#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

/// A point that is shorter to write, differs in the same way and about as much, and that `keeps`
/// accepts.
Words shrink(const Pair& pair, const Mismatch& mismatch, const Pace& pace,
             std::optional<double> tolerance, const std::function<bool(WordSpan)>& keeps);

}  // namespace ulpscope::audit
