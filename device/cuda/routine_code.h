#pragma once

#include <functional>

#include "device/launch.h"
#include "device/ptx/assembler.h"
#include "device/ptx/syntax.h"

// Runs a `Routine` that has been compiled for a GPU. A launch need not name its entry.
namespace ulpscope {

/// The function whose address the variable holds. Throws `Error` if the unit does not define it.
std::string pointed_function(const ptx::Unit& unit, const std::string& variable);

/// A function has a heap, and a kernel has none.
std::size_t heap_bytes_for(const ptx::Unit& unit);

/// Runs ptxas on one kernel of the PTX.
using Assembler = std::function<std::string(const std::string& ptx, const std::string& entry)>;

/// If `machine_code_of` is set, it can settle some of the model's doubts.
std::unique_ptr<Executable> routine_on_model(const std::string& ptx, ptx::Contraction contraction,
                                             const Assembler& machine_code_of);

/// `code` has been made from `ptx`.
std::unique_ptr<Executable> routine_on_gpu(std::string_view ptx, std::unique_ptr<Executable> code);

}  // namespace ulpscope
