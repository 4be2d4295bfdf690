#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "src/arrays/array_file.h"

namespace ulpscope::test {

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

/// `shape` is what stands between the parentheses.
inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran_order = false) {
  const auto header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                  fortran_order ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:117}\n", header) + data;
}

template <class Float>
std::string npy(const std::vector<Float>& values, const std::string& shape = "") {
  return npy(fmt::format("<f{}", sizeof(Float)),
             shape.empty() ? fmt::format("{},", values.size()) : shape, bytes_of(values));
}

inline std::string safetensors(const std::string& header, const std::string& data) {
  return bytes_of(std::vector<std::uint64_t>{header.size()}) + header + data;
}

/// Row by row, with a complex element as two.
inline std::vector<double> doubles_in(Array array) {
  if (std::exchange(array.is_complex, false)) {
    array.shape.insert(array.column_major ? array.shape.begin() : array.shape.end(), 2);
  }
  const BitArray bits = load(array, f64);
  std::vector<double> values;
  for (std::size_t index = 0; index < bits.size(); ++index) {
    values.push_back(std::bit_cast<double>(static_cast<std::uint64_t>(bits[index])));
  }
  return values;
}

}  // namespace ulpscope::test
