#include "device/ptx/instructions.h"

#include <cfenv>

namespace ulpscope::ptx {
namespace {

class ScopedRounding {
 public:
  explicit ScopedRounding(Rounding rounding) {
    if (rounding == Rounding::zero) {
      std::fesetround(FE_TOWARDZERO);
    } else {
      std::fesetround(rounding == Rounding::up ? FE_UPWARD : FE_DOWNWARD);
    }
  }
  ScopedRounding(const ScopedRounding&) = delete;
  ScopedRounding& operator=(const ScopedRounding&) = delete;
  ~ScopedRounding() { std::fesetround(FE_TONEAREST); }
};

InstructionTable all_instructions() {
  InstructionTable table;
  add_integer_instructions(table);
  add_float_instructions(table);
  add_conversions(table);
  add_library_functions(table);
  return table;
}

}  // namespace

const Instruction* find_instruction(const Step& step) {
  static const auto table = all_instructions();
  static const std::array general{general_conversion(false, false), general_conversion(false, true),
                                  general_conversion(true, false), general_conversion(true, true)};
  const bool converts = step.from.width != 0;
  const auto found = table.find(step.op + (step.flushes ? ".ftz." : ".") + step.type.name() +
                                (converts ? "." + step.from.name() : ""));
  // Compilers convert some integers in several steps, which is right only to nearest.
  const bool is_sensitive =
      converts && step.from.format == nullptr && step.rounding != Rounding::nearest;
  if (found != table.end() && step.rounding != Rounding::away && !is_sensitive) {
    return &found->second;
  }
  if ((step.op == "cvt" || step.op == "cvt.satfinite") && step.type.width > 1 &&
      step.from.width > 1 && (step.type.format != nullptr || step.from.format != nullptr)) {
    return &general[(step.type.is_wide() ? 2 : 0) + (step.from.is_wide() ? 1 : 0)];
  }
  return nullptr;
}

void execute(const Instruction& instruction, const LaneOperands& operands, LaneRange lanes) {
  const Rounding rounding = operands.step->rounding;
  if (rounding == Rounding::nearest || rounding == Rounding::away) {
    instruction.run(operands, lanes);
  } else {
    const ScopedRounding scope(rounding);
    instruction.run(operands, lanes);
  }
}

}  // namespace ulpscope::ptx
