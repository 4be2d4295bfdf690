#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "device/ptx/program.h"

namespace ulpscope::ptx {

/// Threads run side by side, each step over all of them, so that the steps' loops vectorise and
/// choosing a step costs next to nothing a thread. A lane is one thread's place among them.
struct LaneRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Each points at one register's value in every lane.
struct LaneOperands {
  const Step* step = nullptr;
  std::byte* out = nullptr;
  std::array<const std::byte*, 4> in{};
};

struct Instruction {
  void (*run)(const LaneOperands&, LaneRange) = nullptr;
  bool gives_wide = false;
  std::vector<bool> takes_wide{};
};

/// Null if the step is no arithmetic that is modelled.
const Instruction* find_instruction(const Step& step);

/// ptxas has no model of the special-function unit: for a constant it takes the true value.
inline Step as_folded(Step special) {
  special.op = "folded." + special.op;
  return special;
}

/// Runs it in its step's rounding mode.
void execute(const Instruction& instruction, const LaneOperands& operands, LaneRange lanes);

/// Keyed by the operation, ".ftz" if it flushes, and the types: "cvt.ftz.s32.f32".
using InstructionTable = std::map<std::string, Instruction>;

void add_integer_instructions(InstructionTable& table);
void add_float_instructions(InstructionTable& table);
void add_conversions(InstructionTable& table);
/// This machine's C library stands in for a call, where a run only has to take the right way.
void add_library_functions(InstructionTable& table);

/// Any conversion with a floating-point side, through `decode` and `round_to`.
Instruction general_conversion(bool gives_wide, bool takes_wide);

}  // namespace ulpscope::ptx
