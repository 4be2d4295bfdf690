#pragma once

#include <string>

namespace ulpscope {

/// A target as every report shows it: a model is never passed off as measured.
inline std::string labelled(const std::string& target, const std::string& origin,
                            bool is_uncertain = false) {
  if (is_uncertain) {
    return target + " (modelled, uncertain)";
  }
  return origin == "modelled" ? target + " (modelled)" : target;
}

/// As `labelled`, and with the name of its run if there are several.
inline std::string target_label(const std::string& target, const std::string& origin,
                                const std::string& run = "") {
  return labelled(target, origin) + (run.empty() ? "" : " [" + run + "]");
}

}  // namespace ulpscope
