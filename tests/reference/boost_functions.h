#pragma once

#include <optional>
#include <span>
#include <string>

#include "reference/real.h"

namespace ulpscope::test {

/// A library function of finite, non-zero operands by Boost.Math and cpp_bin_float, which use no
/// MPFR. It is good to 120 bits, but for the Bessel functions only to 2^-58 absolutely.
/// Empty where Boost gives no finite value. Throws for a name that it does not know.
std::optional<Real> boost_value(const std::string& function, std::span<const Real> operands);

}  // namespace ulpscope::test
