#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace ulpscope {

/// Shows on standard error how far long work has come: on a terminal as one line that is rewritten,
/// elsewhere as a line every ten seconds. Short work shows nothing. Any thread may advance it.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { finish(); }

  void begin(std::string activity, std::uint64_t total);
  void advance(std::uint64_t amount = 1);

  /// Clears the line.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  bool on_terminal_;
  bool line_is_shown_ = false;
  std::string activity_;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;
  Clock::time_point began_;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace ulpscope
