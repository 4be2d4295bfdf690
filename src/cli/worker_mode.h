#pragma once

namespace ulpscope {

/// If the program was started as a device's worker, or as a part of one of bisect's commands, this
/// does that job and never returns.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace ulpscope
