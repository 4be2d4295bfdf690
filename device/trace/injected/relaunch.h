#pragma once

#include "device/trace/injected/step.h"

namespace ulpscope::trace {

/// Launches a kernel or a graph again from a copy of the same memory, and logs what came of it. The
/// program goes on with the result of the last launch.
class Relaunch {
 public:
  /// Before the program's own launch.
  Relaunch(Log& log, Memory& memory, const Step& step, unsigned launches);
  Relaunch(const Relaunch&) = delete;
  Relaunch& operator=(const Relaunch&) = delete;
  ~Relaunch();

  /// After it. Returns whether the results differed.
  bool finish();

 private:
  struct Watched {
    Range range;
    Address copy;  // 0 if there was no room for one.
  };
  using Digests = std::vector<std::uint64_t>;

  void copy_memory();
  std::optional<Digests> digests();
  void restore(const Digests& now);
  void compare(std::size_t index, std::vector<std::byte>& earlier);
  const char* repeat();

  Log& log_;
  Memory& memory_;
  const Step& step_;
  unsigned launches_;
  const char* obstacle_ = nullptr;
  std::vector<Watched> watched_;
  std::span<volatile Word> results_;
  Address copies_ = 0;
  Digests before_;
  RelaunchEntry entry_{};
  std::vector<DifferenceEntry> differences_;
};

}  // namespace ulpscope::trace
