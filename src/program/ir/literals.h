#pragma once

#include "src/program/ir/syntax.h"

// Numbers and strings as every LLVM from 14 to 23 writes them. Anything else throws `Error`.
namespace ulpscope::ir {

/// In two's complement.
Bits integer_literal(std::string_view text);

/// `text` has just been taken from `tokens`, where a NaN's payload may follow it.
Bits float_literal(const Format& format, std::string_view text, Tokens& tokens);

/// Of a token such as c"text\00".
std::vector<std::uint8_t> string_literal(std::string_view token);

}  // namespace ulpscope::ir
