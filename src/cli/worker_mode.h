#pragma once

namespace ulpscope {

/// If the program was started as a device's worker, this serves that device and never returns.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace ulpscope
