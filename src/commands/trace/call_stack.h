#pragma once

#include "src/commands/trace/record/record.h"

namespace ulpscope::trace {

/// The calls of a `StepEntry::stack` that tell a user where `kernel` was launched, such as
/// "main at app.cu:12".
Words stack_in(const std::string& text, const std::string& kernel);

}  // namespace ulpscope::trace
