#pragma once

#include "src/arrays/text/number.h"

// numpy prints a double with 19 digits, and C++ a long double with 21. Only the digits themselves
// tell whether reading them as binary64 loses anything.
namespace ulpscope {

/// The digits of a decimal before its exponent, without the zeros at either end.
std::string bare_digits(std::string_view text);

/// Whether printing the nearest binary64 value gives this number again. One with no more digits
/// than binary64 needs is taken to, unless it is an integer.
bool is_printed_from_binary64(const Number& number);

}  // namespace ulpscope
