#pragma once

#include "src/program/ir/numbers.h"

// Integers are held without a sign, in the low `width` bits.
namespace ulpscope::ir {

constexpr __int128 sign_extended(Bits value, int width) {
  return static_cast<__int128>(value << (128 - width)) >> (128 - width);
}

/// Throws a `Remark`, as yet without a site, where C leaves the result undefined.
Bits integer_result(const Instruction& instruction, Bits a, Bits b);

Order integer_order(const Instruction& instruction, Bits a, Bits b);

}  // namespace ulpscope::ir
