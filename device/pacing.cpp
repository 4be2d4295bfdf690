#include "device/pacing.h"

#include <algorithm>

namespace ulpscope {

double launch_in_pieces(std::size_t total, std::size_t least,
                        const std::function<double(std::size_t, std::size_t)>& launch) {
  constexpr double aim = 0.01;
  constexpr double most_growth = 4;
  double all_seconds = 0;
  for (std::size_t first = 0, size = least; first < total;) {
    const auto count = std::min(size, total - first);
    const double seconds = launch(first, count);
    all_seconds += seconds;
    first += count;
    const double growth = aim / std::max(seconds, aim / most_growth);
    size = std::clamp(static_cast<std::size_t>(growth * static_cast<double>(count)), least,
                      64 * least);
  }
  return all_seconds;
}

}  // namespace ulpscope
