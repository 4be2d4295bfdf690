#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

namespace ulpscope {

/// Counts how far long work has come. Any thread may advance it.
class Progress {
 public:
  /// Told of each advance, by one thread at a time. `share` is above 0. An empty `activity` says
  /// that the work has paused or ended.
  std::function<void(const std::string& activity, double share, double seconds_left)> listener;

  void begin(std::string activity, std::uint64_t total);
  void advance(std::uint64_t amount = 1);
  /// For work that turns out to be more than was thought.
  void extend(std::uint64_t amount);
  void finish();

 private:
  std::mutex mutex_;
  std::string activity_;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point began_;
};

}  // namespace ulpscope
