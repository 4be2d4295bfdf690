#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace ulpscope::trace {

/// Tells by their processor time whether threads other than the calling one have run. That they
/// exist says little, since libraries keep idle ones.
class OtherThreads {
 public:
  /// From now on.
  explicit OtherThreads(bool with_drivers);

  bool have_run();

 private:
  std::optional<std::uint64_t> nanoseconds() const;

  bool with_drivers_;
  bool have_run_ = false;
  std::uintmax_t count_;
  std::vector<pid_t> threads_;
  std::optional<std::uint64_t> at_start_;
};

}  // namespace ulpscope::trace
