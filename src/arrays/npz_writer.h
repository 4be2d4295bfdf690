#pragma once

#include "src/arrays/array.h"

namespace ulpscope {

/// An integer or an IEEE format of up to 64 bits, or bf16. Null for any other name.
const Format* array_format(std::string_view name);

struct NamedBytes {
  std::string name;
  const Format* format;  // As `array_format` gives it. Without one, the array is of bytes.
  std::string_view bytes;
};

/// Each is an array of one axis, without the bytes that make no whole value. numpy has no type for
/// bf16, so that is stored as ml_dtypes does it, as two bytes of no type.
std::string as_npz(const std::vector<NamedBytes>& arrays);

}  // namespace ulpscope
