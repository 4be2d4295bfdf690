#pragma once

#include "device/ptx/operand_reader.h"

// The instructions in which threads work together. Each function appends the steps of `opcode` and
// returns true, or returns false if the instruction is not of its kind.
namespace ulpscope::ptx {

/// Barriers, fences, shuffles, votes and atomic operations.
bool lower_collective(OperandReader& reader, const std::string& opcode, const OperandList& operands,
                      bool is_as_written);

/// mma, wmma and ldmatrix.
bool lower_matrix_instruction(OperandReader& reader, const std::string& opcode,
                              const OperandList& operands, bool is_as_written);

inline Register whole_warp(OperandReader& reader) { return reader.number(~0U); }

/// What `lane` has in `value`, which may have 64 bits.
Register shuffled(OperandReader& reader, Register mask, Register value, Register lane,
                  bool is_wide = false);

}  // namespace ulpscope::ptx
