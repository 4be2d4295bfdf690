#pragma once

#include <mutex>

namespace ulpscope {

/// `std::call_once` for work that may throw. With libgcc linked statically, as in the portable
/// program, an exception that passes through glibc's pthread_once aborts the process.
class Once {
 public:
  /// After an exception, the next caller tries again.
  template <class Work>
  void run(const Work& work) {
    const std::lock_guard lock(mutex_);
    if (!is_done_) {
      work();
      is_done_ = true;
    }
  }

 private:
  std::mutex mutex_;
  bool is_done_ = false;
};

}  // namespace ulpscope
