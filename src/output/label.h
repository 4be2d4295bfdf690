#pragma once

#include <string>

namespace ulpscope {

/// A target as every report shows it: a model is never passed off as measured.
inline std::string labelled(const std::string& target, const std::string& origin,
                            bool is_uncertain = false) {
  return target + (is_uncertain           ? " (modelled, uncertain)"
                   : origin == "modelled" ? " (modelled)"
                                          : "");
}

}  // namespace ulpscope
