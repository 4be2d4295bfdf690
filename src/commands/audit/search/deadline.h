#pragma once

#include <chrono>

namespace ulpscope::audit {

/// Bounds a stage for a slow function. A quick one ends by its count first, and so is repeatable.
class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds) {}

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  bool has_passed() const { return elapsed() > seconds_; }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double seconds_;
};

}  // namespace ulpscope::audit
