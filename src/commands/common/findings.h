#pragma once

#include <string>
#include <vector>

#include "src/judge/witness.h"

namespace ulpscope {

/// Something that goes beyond what is documented or tolerated.
struct Finding {
  std::string claim;
  std::optional<Witness> witness{};
  std::string evidence{};  // The witness in words.

  std::string sentence() const { return evidence.empty() ? claim : claim + ": " + evidence; }
};

std::vector<std::string> sentences_of(const std::vector<Finding>& findings);

}  // namespace ulpscope
