#pragma once

#include <fmt/core.h>

#include <string>

namespace ulpscope {

/// As --grid and --block take them, such as "4" or "16,16".
template <class Sizes>
std::string dimensions_text(const Sizes& sizes) {
  const auto& [x, y, z] = sizes;
  if (z != 1) {
    return fmt::format("{},{},{}", x, y, z);
  }
  return y != 1 ? fmt::format("{},{}", x, y) : std::to_string(x);
}

}  // namespace ulpscope
