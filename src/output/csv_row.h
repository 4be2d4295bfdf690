#pragma once

#include <string>
#include <vector>

namespace ulpscope {

/// One line of RFC 4180, in which no cell can be taken for a formula.
std::string csv_row(std::vector<std::string> cells);

}  // namespace ulpscope
