#pragma once

#include <compare>
#include <cstdint>

namespace ulpscope::ptx {

/// As a .loc directive gives it. Line 0 stands for none.
struct SourceLine {
  std::uint32_t file = 0;
  std::uint32_t line = 0;

  friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};

}  // namespace ulpscope::ptx
