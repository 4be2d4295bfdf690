#pragma once

#include <cstdint>
#include <string>

namespace ulpscope {

struct FileLine {
  std::string file;  // As the compiler names it.
  std::uint32_t line = 0;

  friend auto operator<=>(const FileLine&, const FileLine&) = default;
};

}  // namespace ulpscope
