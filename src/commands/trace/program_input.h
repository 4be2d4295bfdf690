#pragma once

#include <sys/types.h>

#include <chrono>

#include "support/files.h"

namespace ulpscope::trace {

/// Gives each run of a program the same standard input, which is ours. A file is read again. What
/// comes from a pipe or a terminal is kept as the runs take it, so it need never end.
class ProgramInput {
 public:
  explicit ProgramInput(const std::filesystem::path& spool);

  /// Returns the descriptor for the next run.
  int restart();

  /// Passes input on for about that long.
  void feed(std::chrono::milliseconds time);

 private:
  void take_more(int milliseconds);

  off_t start_ = -1;  // In a file that can be read again.
  FileDescriptor spool_;
  off_t kept_ = 0;
  bool has_ended_ = false;

  FileDescriptor reader_;  // It stays open, so that writing never raises SIGPIPE.
  FileDescriptor writer_;
  off_t given_ = 0;
};

}  // namespace ulpscope::trace
