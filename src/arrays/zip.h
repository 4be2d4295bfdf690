#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

/// A file within a zip archive. Its functions throw if it is damaged, and are for one thread.
struct ZipMember {
  std::string name;
  std::uint64_t size = 0;
  /// Up to so many of its first bytes.
  std::function<std::string(std::size_t)> head{};
  /// Unpacks it into a temporary file, unless it is stored as it is.
  std::function<Region()> open{};
};

/// Leaves out folders.
std::vector<ZipMember> zip_members(const SharedStorage& file);

}  // namespace ulpscope
