#pragma once

#include <string>

namespace ulpscope {

/// A target as every report shows it. A model is called by its card, and never passed off as
/// measured: "sm_90 (modelled H100)".
std::string labelled(const std::string& target, const std::string& origin,
                     bool is_uncertain = false);

/// As `labelled`, and with the name of its run if there are several.
std::string target_label(const std::string& target, const std::string& origin,
                         const std::string& run = "");

}  // namespace ulpscope
