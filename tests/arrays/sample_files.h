#pragma once

#include <algorithm>

#include "support/error.h"
#include "tests/arrays/samples.h"
#include "tests/harness.h"

namespace ulpscope::test {

inline ArrayFile sample(const std::string& name, const ReadOptions& options = {}) {
  return read_array_file("tests/arrays/files/" + name, options);
}

inline Array named(const ArrayFile& file, const std::string& name) {
  return file.arrays.at(std::ranges::find(file.arrays, name, &Array::name) - file.arrays.begin());
}

/// The array u of tests/arrays/files, scaled.
inline std::vector<double> u(double scale = 1) {
  std::vector<double> values;
  for (int index = 0; index < 24; ++index) {
    values.push_back((index - 5) / 8.0 * scale);
  }
  return values;
}

/// Why reading all of a file fails.
inline std::string binary_refusal(const std::string& name, const std::string& bytes,
                                  const ReadOptions& options = {}) {
  try {
    for (const auto& array : read_array_file(Scratch().write(name, bytes), options).arrays) {
      if (!array.defect.empty()) {
        return array.defect;
      }
      array.open();
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace ulpscope::test
