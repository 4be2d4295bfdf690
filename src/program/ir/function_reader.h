#pragma once

#include <set>
#include <span>

#include "src/program/ir/program.h"
#include "src/program/ir/syntax.h"

namespace ulpscope::ir {

struct Value {
  Slot slot;
  const Type* type;
};

/// Turns the lines of one function into instructions.
class FunctionReader {
 public:
  /// `parameters` stands just inside the bracket that opens them.
  FunctionReader(Syntax& syntax, const Program& program, Function& function, Tokens& parameters);

  void begin_block(std::string_view label);
  void read(Tokens& tokens, Site site);

 private:
  void read_instruction(std::string_view opcode, Tokens& tokens);
  bool read_control(std::string_view opcode, Tokens& tokens);
  bool read_memory(std::string_view opcode, Tokens& tokens);
  bool read_integer(std::string_view opcode, Tokens& tokens);
  bool read_aggregate(std::string_view opcode, Tokens& tokens);
  void read_address(Tokens& tokens);

  // These are in calls.cpp. The last three say whether they knew the name.
  void read_call(Tokens& tokens);
  bool float_instruction(std::string_view name, const Type& type, std::span<const Value> operands,
                         std::string_view predicate);
  bool math_call(std::string_view name, const Type& type, std::span<const Value> operands);
  bool runtime_call(std::string_view name, const Type& type, std::span<const Value> operands);
  void multiply_checking_overflow(const Type& type, std::span<const Value> operands);
  void complex_call(bool divides, const Type& type, std::span<const Value> operands);

  Slot fresh(std::uint64_t bytes);
  Slot named(std::string_view name, std::uint64_t bytes);
  Slot result(const Type& type) { return named(result_name_, type.bytes); }
  Slot integer_constant(std::uint64_t value);
  Value value_of(const Type& type, Tokens& tokens);
  Value typed_value(Tokens& tokens);
  /// Passes a parameter's attributes. Returns how many bytes `byval` copies, or 0.
  std::uint64_t read_attributes(Tokens& tokens);
  std::uint32_t block_named(std::string_view label);
  std::uint32_t next_label(Tokens& tokens);

  Instruction& emit(Opcode opcode, Slot result, std::vector<Slot> operands);
  Slot emit_integer(IntegerOperation operation, int width, Slot a, Slot b);
  Slot emit_arithmetic(std::string_view name, const Format& format, std::vector<Slot> operands);
  Slot emit_conversion(const Format& to, const Format& from, Slot operand);
  Slot emit_integer_conversion(Opcode opcode, const Type& integer, bool is_signed,
                               const Format& format, Slot operand);
  void give(const Type& type, Slot value) { emit(Opcode::copy, result(type), {value}); }

  Syntax& syntax_;
  const Program& program_;
  Function& function_;
  std::map<std::string_view, Slot> slots_;
  std::set<std::string_view> unknown_values_;  // Such as what printf returns.
  std::map<std::string_view, std::uint32_t> blocks_;
  std::uint32_t block_ = 0;
  std::string_view result_name_;
  Site site_;
};

}  // namespace ulpscope::ir
