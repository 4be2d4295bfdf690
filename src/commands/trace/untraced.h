#pragma once

#include <sys/types.h>

#include <string>

namespace ulpscope::trace {

/// The name of a process in that group which uses a GPU without having loaded `library`, as one
/// does that was started with another environment. Empty if there is none at this moment.
std::string untraced_process_in(pid_t group, const std::string& library);

}  // namespace ulpscope::trace
