#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// The sign, exponent and fraction in binary, a space apart. An integer is one field.
std::string bit_fields(const Format& format, Bits bits);

/// A row as it is shown. All are empty if its format or bits cannot be read.
struct SpeltRow {
  std::string value;
  std::string fields;
  std::string marks;  // '^' under each bit that differs, else ' '.
};

SpeltRow spelt(const BitRow& row);

}  // namespace ulpscope
