#pragma once

#include <array>

namespace ulpscope {

/// 2^exponent radians in quarter turns, modulo 4, as a sum: a multiple of 2^-27, a multiple of
/// 2^-56 below 2^-27, and the rest.
std::array<double, 3> quarter_turns_in(int exponent);

}  // namespace ulpscope
