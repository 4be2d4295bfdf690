#pragma once

#include "device/ptx/builder.h"
#include "device/ptx/symbols.h"

namespace ulpscope::ptx {

using OperandList = std::vector<Operand>;

/// Throws `Error` about the form of an instruction's operands unless `holds`.
void require(bool holds);

/// Gives the registers that operands stand for, CUDA's built-in variables among them.
class OperandReader {
 public:
  struct Address {
    Register base;
    std::uint64_t offset;
  };

  OperandReader(const Unit& unit, Program& program) : build(program), symbols(unit, program) {}

  Symbol symbol_of_kind(const Operand& operand, Symbol::Kind kind);
  Register value(const Operand& operand, const Type& type);
  Register destination(const Operand& operand, const Type& type);
  Address address(const Operand& operand);

  /// The operands in braces, or the operand itself.
  static OperandList elements_of(const Operand& operand);

  Register number(std::uint32_t bits) { return build.constant(word32, bits); }
  Register lane();  // The thread's place in its warp.

  Builder build;
  Symbols symbols;

 private:
  std::optional<Register> special_register(const std::string& name);
};

}  // namespace ulpscope::ptx
