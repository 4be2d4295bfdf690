#pragma once

#include "src/arrays/array_file.h"
#include "src/arrays/layout.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {

/// Reads the ends of the first few arrays, in both orders.
inline void read_through(const ArrayFile& file) {
  auto arrays = file.arrays;
  arrays.resize(std::min<std::size_t>(arrays.size(), 4));
  if (const auto whole = as_one_array(file)) {
    arrays.push_back(*whole);
  }
  for (const Array& stored : arrays) {
    require(stored.format != nullptr || !stored.defect.empty(), "an unknown type is a defect");
    if (stored.format == nullptr || stored.values() == 0) {
      continue;
    }
    const Array array = in_order(stored, false);
    BitArray values(*array.format, std::min<std::uint64_t>(array.values(), 100));
    const Reader read = array.open();
    read(0, values.size(), values.bytes().data());
    read(array.values() - values.size(), values.size(), values.bytes().data());
    require(!array.place_of || array.place_of(array.values() - 1).column > 0,
            "every number has a place");
  }
}

}  // namespace ulpscope::fuzz
