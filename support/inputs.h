#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <tuple>

namespace ulpscope {

/// The files that a run has read, itself or through a compiler, so that no output replaces one.
class InputFiles {
 public:
  /// Does nothing unless `path` leads to a regular file.
  void add(const std::filesystem::path& path);
  /// Whether `path` leads to such a file, by whatever name or link.
  bool contains(const std::filesystem::path& path) const;

  /// The device, the inode, and the time, which tells a file from a deleted one with that inode.
  using Identity = std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>;

 private:
  mutable std::mutex mutex_;
  std::set<Identity> files_;
};

/// Adds to the inputs of the current context.
void note_input(const std::filesystem::path& path);

/// Throws if `output` is among them.
void require_no_input(const std::filesystem::path& output);

}  // namespace ulpscope
