#include "src/program/ir/integers.h"

namespace ulpscope::ir {

Bits integer_result(const Instruction& instruction, Bits a, Bits b) {
  using enum IntegerOperation;
  const auto operation = static_cast<IntegerOperation>(instruction.variant);
  const int width = instruction.width;
  const auto signed_a = sign_extended(a, width);
  const auto signed_b = sign_extended(b, width);
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) {
      throw Remark{Remark::Kind::undefined, {}, otherwise};
    }
  };
  require(operation < sdiv || operation > urem || b != 0,
          "an integer is divided by zero (C17 6.5.5)");
  require(operation < shl || operation > ashr || b < static_cast<Bits>(width),
          "an integer is shifted by its width or more (C17 6.5.7)");
  const auto checked = [&](Bits whole) {
    require(!instruction.is_signed || static_cast<Bits>(sign_extended(whole, width)) == whole,
            "a signed integer overflows (C17 6.5)");
    return whole;
  };
  switch (operation) {
    case add:
      return checked(static_cast<Bits>(signed_a) + static_cast<Bits>(signed_b));
    case sub:
      return checked(static_cast<Bits>(signed_a) - static_cast<Bits>(signed_b));
    case mul:
      return checked(static_cast<Bits>(signed_a) * static_cast<Bits>(signed_b));
    case sdiv:
      return signed_b == -1 ? -a : static_cast<Bits>(signed_a / signed_b);
    case udiv:
      return a / b;
    case srem:
      return signed_b == -1 ? 0 : static_cast<Bits>(signed_a % signed_b);
    case urem:
      return a % b;
    case shl:
      return a << b;
    case lshr:
      return a >> b;
    case ashr:
      return static_cast<Bits>(signed_a >> b);
    case bit_and:
      return a & b;
    case bit_or:
      return a | b;
    default:
      return a ^ b;
  }
}

Order integer_order(const Instruction& instruction, Bits a, Bits b) {
  const Bits sign = instruction.is_signed ? bit(instruction.width - 1) : 0;
  const Bits mask = low_bits(instruction.width);
  a = (a ^ sign) & mask;
  b = (b ^ sign) & mask;
  if (a == b) {
    return equal;
  }
  return a < b ? less : greater;
}

}  // namespace ulpscope::ir
