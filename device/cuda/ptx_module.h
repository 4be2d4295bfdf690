#pragma once

#include "device/ptx/assembler.h"
#include "device/target.h"

namespace ulpscope {

/// Runs the kernels of `text`, named as `cuda_symbol` names them, on this CPU with a GPU's
/// arithmetic. Throws `Error` if one of `kernels` needs something that is not modelled. Doubts are
/// always marked in the user's own code.
std::unique_ptr<Module> load_ptx(std::string_view text, const std::vector<Kernel>& kernels,
                                 ptx::Contraction contraction,
                                 ptx::Doubts for_built_ins = ptx::Doubts::marked);

}  // namespace ulpscope
