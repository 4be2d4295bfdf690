#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ulpscope {

/// The ways in which kernels/reduction_methods.h adds up many terms.
enum class Method : std::uint8_t {
  sequential,
  pairwise,
  vectorised,
  warp_tree,
  atomic,
  atomic_shared,
  compensated,
  exact,
};
inline constexpr std::array<std::string_view, 8> method_names{
    "sequential", "pairwise",      "vectorised",  "warp-tree",
    "atomic",     "atomic-shared", "compensated", "exact"};

constexpr std::string_view name_of(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

}  // namespace ulpscope
