#pragma once

#include "device/trace/injected/step.h"
#include "device/trace/injected/threads.h"

namespace ulpscope::trace {

/// Looks for a write to managed or pinned memory that lies outside a launch's reach, as through a
/// pointer that was shifted into another allocation.
///
/// That costs a wait and a pass over all such memory. So it is done at a kernel's first launch, at
/// every launch with a stray pointer, and for a second in all at others with new arguments.
class StrayWrites {
 public:
  StrayWrites(Log& log, Memory& memory) : log_(log), memory_(memory) {}

  /// The driver's own threads now run code of the program.
  void note_host_function() { calls_host_ = true; }

  void look_before(const Step& step);
  /// A change counts as the launch's only if no other thread of the program ran meanwhile.
  void look_after(const Step& step);

 private:
  using Clock = std::chrono::steady_clock;

  Log& log_;
  Memory& memory_;
  std::set<std::uint64_t> cleared_;  // Hashes of a kernel with its arguments.
  bool calls_host_ = false;
  Clock::duration time_left_ = std::chrono::seconds(1);

  Clock::time_point start_;
  std::vector<Range> ranges_;
  std::span<volatile Word> digests_;  // Those before the launch, and those after it.
  std::optional<OtherThreads> other_threads_;
};

}  // namespace ulpscope::trace
