#pragma once

#include <string>

namespace ulpscope {

/// A target that could not run here.
struct Skipped {
  std::string target;
  std::string reason;

  friend bool operator==(const Skipped&, const Skipped&) = default;
};

}  // namespace ulpscope
