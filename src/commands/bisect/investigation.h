#pragma once

#include "src/commands/bisect/request.h"
#include "src/commands/bisect/runs/trials.h"

namespace ulpscope::bisect {

/// Goes from two outputs that differ to the files, their causes, a fix, and the functions and
/// lines. The record is filled in step by step, so that it holds what is known after Ctrl-C.
void investigate(Trials& trials, const OutputComparer& comparer, Depth depth, Record& record);

}  // namespace ulpscope::bisect
