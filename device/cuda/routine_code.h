#pragma once

#include "device/launch.h"
#include "device/ptx/assembler.h"
#include "device/ptx/syntax.h"

// Runs a `Routine` that has been compiled for a GPU. A launch need not name its entry.
namespace ulpscope {

/// The function whose address the variable holds. Throws `Error` if the unit does not define it.
std::string pointed_function(const ptx::Unit& unit, const std::string& variable);

std::unique_ptr<Executable> routine_on_model(std::string_view ptx, ptx::Contraction contraction);

/// `code` has been made from `ptx`.
std::unique_ptr<Executable> routine_on_gpu(std::string_view ptx, std::unique_ptr<Executable> code);

}  // namespace ulpscope
