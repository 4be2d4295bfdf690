#pragma once

#include "device/ptx/program.h"

namespace ulpscope::ptx {

/// For each register that one step writes and only the steps right after it read, the place of the
/// last of those; and otherwise nothing. No branch, label or wait for other threads lies between,
/// so a thread that is anywhere else has no need of its value.
std::vector<std::optional<std::size_t>> last_uses_of_temporaries(const Program& program);

}  // namespace ulpscope::ptx
