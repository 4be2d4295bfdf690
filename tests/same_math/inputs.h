#pragma once

#include <ulpscope/same_math.h>

// Inputs that depend on nothing but their number, whatever the compiler's flags or the processor.
namespace same_math_inputs {

using namespace ulpscope::same::detail;

ULPSCOPE_SAME_FUNCTION Word mixed(Word x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}

/// A fifth lie close to where a function has a zero, a pole or a change of method. Others lie where
/// results overflow or are subnormal, and some are zeros, infinities and NaNs.
ULPSCOPE_SAME_FUNCTION double binary64_input(Word number) {
  const Word random = mixed(number);
  const Word choice = mixed(random);
  const Word sign = random & Word{1} << 63;
  const Word fraction = random & fraction_mask;
  const int pick = static_cast<int>(choice >> 16 & 0xfffffff);
  const Word offset = fraction >> (choice >> 44) % 53;
  const Word nudge = (choice >> 63) != 0 ? offset : 0 - offset;
  Word bits = random;
  switch (choice % 16) {
    case 0:
      break;
    case 1:
      bits = sign | (fraction >> pick % 53);
      break;
    case 2:
      bits = sign | static_cast<Word>(pick % 3 * 1023 + (pick % 3 == 2)) << 52 | (pick % 5 == 0);
      break;
    case 3:
    case 4:
      bits = sign | (bits_of(as_number(1 + pick % (pick % 7 == 0 ? 1600 : 40)) * 0.125) + nudge);
      break;
    case 5:
      bits =
          sign | (bits_of(as_number(1 + pick % (1 << pick % 19)) * eighth_turn().hi) + nudge % 3);
      break;
    case 6:
      bits = sign | (bits_of(as_number(1 + pick % 2200) * ln_of_2().hi * 0.5) + nudge);
      break;
    case 7:
      bits = sign | (bits_of(1) + nudge);
      break;
    case 8:
    case 9:
      bits = sign | bits_of(two_to(pick % 300 - 160)) | fraction;
      break;
    case 10:
    case 11:
      bits = sign | bits_of(two_to(3 + pick % 8)) | fraction;
      break;
    default:
      bits = sign | bits_of(two_to(pick % 7 - 4)) | fraction;
  }
  return from_bits(bits).value;
}

ULPSCOPE_SAME_FUNCTION float binary32_input(Word number) {
  const Number wide = binary64_input(number);
  if (number % 7 == 0 || is_nan(wide)) {
    return float_from_bits(static_cast<unsigned>(mixed(number)));
  }
  return float_from_bits(narrowed(magnitude_bits(wide)) | (high_of(wide) & high_sign));
}

}  // namespace same_math_inputs
