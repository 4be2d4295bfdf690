#pragma once

#include "device/ptx/lowering.h"
#include "device/ptx/operand_reader.h"

// How the math library appears in a program that is read as written.
namespace ulpscope::ptx {

/// Appends the steps that stand for a call of `symbol`, if it is a function of the math library
/// that the reference has. `actuals` are the addresses of its result and then of its parameters.
bool lower_library_call(OperandReader& reader, const std::string& symbol, const Function& function,
                        const std::vector<Symbol>& actuals, const LoweringOptions& options);

/// Whether it is a function of the math library whose body only comes near to what it stands for.
bool is_approximation(const Function& function);

/// The step with an approximate instruction replaced by the function that it stands for.
Step without_approximation(Step step);

}  // namespace ulpscope::ptx
