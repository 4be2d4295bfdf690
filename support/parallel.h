#pragma once

#include <cstddef>
#include <functional>

namespace ulpscope {

/// The cores that this process may use.
unsigned available_cores();

/// Starts `task(0)`, `task(1)`, ... in that order on `threads` threads (0: one a core).
/// Returns false if Ctrl-C left some undone. The first exception stops the rest and is rethrown.
bool run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& task);

}  // namespace ulpscope
