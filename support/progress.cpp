#include "support/progress.h"

namespace ulpscope {

void Progress::begin(std::string activity, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
  total_ = total;
  done_ = 0;
  began_ = std::chrono::steady_clock::now();
}

void Progress::advance(std::uint64_t amount) {
  const std::lock_guard lock(mutex_);
  done_ += amount;
  if (listener && done_ > 0) {
    const double share = static_cast<double>(done_) / static_cast<double>(total_);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
    listener(activity_, share, spent.count() * (1 / share - 1));
  }
}

void Progress::extend(std::uint64_t amount) {
  const std::lock_guard lock(mutex_);
  total_ += amount;
}

void Progress::finish() {
  const std::lock_guard lock(mutex_);
  if (listener) {
    listener("", 1, 0);
  }
}

}  // namespace ulpscope
