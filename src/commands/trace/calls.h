#pragma once

#include "src/commands/trace/record/record.h"
#include "src/commands/trace/recording.h"

namespace ulpscope::trace {

/// The name by which people know a launch's kernel or graph.
std::string readable_name(const Recording& recording, const Step& step);

/// A step as the record shows it. Its stack is read from the program's files, if they are there.
Call call_at(const Recording& recording, std::size_t index);

}  // namespace ulpscope::trace
