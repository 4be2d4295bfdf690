#include "src/commands/common/same_math_step.h"

#include <fmt/core.h>

namespace ulpscope {

Card same_math_step(SameMathUsers users) {
  Card step = next_step(
      "For same-math, link CMake's target ulpscope::same_math, or add (see docs/same-math.md):");
  for (const auto& [is_used, who, ending] : {std::tuple{users.c_or_cpp, "C and C++", ""},
                                             {users.fortran, "Fortran", "-fortran"},
                                             {users.cuda, "nvcc", "-cuda"}}) {
    if (is_used) {
      step.code.push_back(
          fmt::format("{}: $(pkg-config --cflags --libs ulpscope-same-math{})", who, ending));
    }
  }
  return step;
}

}  // namespace ulpscope
