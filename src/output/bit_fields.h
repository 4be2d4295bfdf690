#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// The sign, exponent and fraction in binary, a space apart. An integer is one field.
std::string bit_fields(const Format& format, Bits bits);

/// Such as "subnormal" or "quiet NaN".
std::string class_of(const Format& format, Bits bits);

/// What the fields say, such as "sign +, exponent 123 - 127 = -4, a leading 1 before the fraction".
std::string meaning_of_fields(const Format& format, Bits bits);

/// The value rounded to the fewest digits that still read back as it.
std::string shortest_decimal(const Format& format, Bits bits);

/// What a page shows below bits that can be flipped. assets/bits.js must give the same.
std::vector<Fact> readings_of(const Format& format, Bits bits);

/// A row as it is shown. All are empty if its format or bits cannot be read.
struct SpeltRow {
  std::string value;
  std::string fields;
  std::string marks;  // '^' under each bit that differs, else ' '.
};

SpeltRow spelt(const BitRow& row);

}  // namespace ulpscope
