#pragma once

#include "src/arrays/storage.h"
#include "support/error.h"

namespace ulpscope {

/// The unsigned number of up to 8 bytes at a place that a file's header points to.
inline std::uint64_t field_at(const Storage& file, std::uint64_t offset, std::size_t bytes,
                              bool big_endian) {
  const auto field = file.bytes(offset, bytes);
  if (field.size() < bytes) {
    throw Error("is truncated: it ends at byte {}, within a header", file.size());
  }
  std::uint64_t word = 0;
  std::memcpy(&word, field.data(), bytes);
  return big_endian ? __builtin_bswap64(word) >> (64 - 8 * bytes) : word;
}

}  // namespace ulpscope
