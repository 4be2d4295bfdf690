#pragma once

#include <map>

#include "device/ptx/program.h"
#include "src/program/ir/program.h"

namespace ulpscope::routine {

/// The `variant` of arithmetic that is part of a product of matrices.
inline constexpr std::uint32_t in_matrix_product = 1;

/// One function with an instruction for each step, which is `copy` unless the step computes with
/// floating-point numbers. A saturation is an fmax, and then the fmin whose place is in `block`.
/// The files keep their numbers.
ir::Program instructions_of(const ptx::Program& program,
                            const std::map<std::uint32_t, std::string>& files);

}  // namespace ulpscope::routine
