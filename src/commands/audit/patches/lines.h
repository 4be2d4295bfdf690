#pragma once

#include <string>
#include <vector>

namespace ulpscope::audit {

/// Each with its line break, if it has one.
std::vector<std::string> lines_with_breaks(const std::string& text);

/// As `diff -U0` writes it, and `patch -p0` takes it. It is meant for a few changes.
std::string unified_diff(const std::string& file, const std::string& before,
                         const std::string& after);

}  // namespace ulpscope::audit
