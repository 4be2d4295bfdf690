#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ulpscope {

/// An OpenMP directive inside a function, and the lines of the statement that it governs.
struct OpenMpRegion {
  std::uint32_t first_line;
  std::uint32_t last_line;
  bool combines;  // It has a reduction, or is atomic or critical.
};

/// Whether some function would do more than lose its directives if it were built without OpenMP.
bool asks_about_openmp(const std::string& source);

std::vector<OpenMpRegion> openmp_regions(const std::string& source);

}  // namespace ulpscope
