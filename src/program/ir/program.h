#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "device/signature.h"
#include "reference/operation.h"

// Clang's unoptimised LLVM IR, reduced to what a small machine can run. A value of any type is a
// run of bytes in its function's frame, so vectors, structures and casts are all copies.
namespace ulpscope::ir {

/// A place in the user's own files. Line 0 is anywhere else, such as a system header.
struct Site {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  friend auto operator<=>(const Site&, const Site&) = default;
};

struct Slot {
  std::uint32_t offset = 0;  // In the frame.
  std::uint32_t bytes = 0;
};

enum class Opcode : std::uint8_t {
  copy,
  load,
  store,
  select,
  phi,
  allocate,  // On the stack, or with `variant` set for good.
  copy_memory,
  fill_memory,
  integer,
  compare_integers,
  resize_integer,  // From `width` bits to `variant`.
  arithmetic,
  compare,          // `variant`: a mask of the orders for which it holds.
  classify,         // As llvm.is.fpclass.
  binary_exponent,  // As frexp gives it.
  from_integer,
  to_integer,
  branch,  // To the block of the case that matches, or else to `variant`.
  call,
  leave,
  undefined,
  unsupported,  // With an operand, only if that is not 0.
};

enum class IntegerOperation : std::uint8_t {
  add,
  sub,
  mul,
  sdiv,
  udiv,
  srem,
  urem,
  shl,
  lshr,
  ashr,
  bit_and,
  bit_or,
  bit_xor
};

/// As bits, so that a predicate is a set of them.
enum Order : std::uint8_t { equal = 1, greater = 2, less = 4, unordered = 8 };

struct Instruction {
  Opcode opcode;
  Slot result{};
  std::vector<Slot> operands{};
  std::uint32_t variant = 0;
  const Operation* operation = nullptr;
  const Format* format = nullptr;  // Of the floating-point value made, or else of that used.
  const Format* operand_format = nullptr;  // Differs from `format` only in a conversion.
  int width = 0;                           // Of the integer operands or result, in bits.
  bool is_signed = false;                  // Of an integer operation: its overflow is undefined.
  std::vector<std::array<std::uint64_t, 2>>
      cases{};  // Value and block; of a phi, block and operand.
  std::uint32_t block = 0;
  Site site{};
  std::string text{};         // What is unsupported or undefined.
  bool is_same_math = false;  // A call of ulpscope::same by name, which no target changes.
};

struct Function {
  std::string name;
  bool is_defined;
  std::vector<Slot> parameters{};
  std::vector<std::uint8_t> frame{};  // As it starts, with the constants in place.
  std::vector<Instruction> instructions{};
  std::vector<std::size_t> block_starts{};
};

struct Global {
  std::string name;
  std::vector<std::uint8_t> bytes{};  // None if it is only declared.
};

/// A pointer is an allocation's number, shifted by this, plus an offset. Allocation 0 is empty, the
/// globals come next, and functions are numbered from `first_function`.
inline constexpr int allocation_shift = 32;
inline constexpr std::uint64_t first_function = 1U << 30;

class Numbers;
struct Run;

struct Program {
  std::vector<Function> functions;
  std::vector<Global> globals;
  std::vector<std::string> files;
  std::vector<std::size_t> constructors{};  // The functions that run before main, in order.
  /// If set, it does the work of `run_case`, for a program that does not come from clang.
  std::function<Run(const Program&, const Signature&, std::span<const Bits>, Numbers&,
                    std::uint64_t)>
      run_otherwise{};
};

/// An instruction or call that is not understood becomes `unsupported`, which matters only if it
/// is reached.
Program read_program(std::string_view text);

}  // namespace ulpscope::ir
