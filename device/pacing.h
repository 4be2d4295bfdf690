#pragma once

#include <cstddef>
#include <functional>

namespace ulpscope {

/// Divides `total` items of work into launches of about a hundredth of a second, far from the two
/// seconds after which a display's watchdog ends a kernel. `launch(first, count)` runs one and
/// returns its seconds, of which this returns the sum.
///
/// The first launch has `least` items, which must be safe on the slowest device and enough to keep
/// it busy. None has more than 64 times that, since the items to come may be far slower than those
/// that were timed.
double launch_in_pieces(std::size_t total, std::size_t least,
                        const std::function<double(std::size_t, std::size_t)>& launch);

}  // namespace ulpscope
