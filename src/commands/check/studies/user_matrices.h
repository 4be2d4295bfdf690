#pragma once

#include <array>
#include <string>

#include "device/multiplier.h"

namespace ulpscope::check {

/// The file in FILE or FILE:NAME.
std::string file_of_matrix(const std::string& spelling);

/// The two factors, rounded to binary32. Throws unless they are finite and can be multiplied.
std::array<Matrix, 2> read_factors(const std::vector<std::string>& spellings);

}  // namespace ulpscope::check
