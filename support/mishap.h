#pragma once

#include <string_view>

// Trouble that lies with the machine, such as a full disk or a process killed from outside. As an
// `Error` it would be taken for the result of the code under test.
namespace ulpscope {

/// Says `reason` on standard error and stops all work as Ctrl-C does, so that what is done is kept.
/// Throws `Interrupted`.
[[noreturn]] void stop_for_mishap(std::string_view reason);

/// A line on standard error, for trouble that must be known before the work ends.
void warn(std::string_view text);

/// Calls `stop_for_mishap` if `ending`, from `Process::wait`, is a signal that `who` does not bring
/// on itself.
void stop_if_killed(std::string_view who, std::string_view ending);

}  // namespace ulpscope
