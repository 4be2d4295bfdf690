#pragma once

#include <sys/types.h>

#include <filesystem>
#include <mutex>

namespace ulpscope {

/// The list of temporary files and child processes, for an exit that runs no destructor. That exit
/// waits while an object of this class lives, so make a thing and list it under the same object.
class Leftovers {
 public:
  Leftovers();

  void add(const std::filesystem::path& path) const;
  void forget(const std::filesystem::path& path) const;

  /// `leader` heads a process group.
  void add(pid_t leader) const;
  void forget(pid_t leader) const;

  /// Kills the processes and removes the files.
  void clear() const;

 private:
  struct List;

  List& list_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace ulpscope
