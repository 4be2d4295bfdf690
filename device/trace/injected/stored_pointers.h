#pragma once

#include "device/trace/injected/step.h"

namespace ulpscope::trace {

/// Finds the memory that a launch can reach through pointers that are stored in memory.
///
/// Looking costs a wait, so it is done at a kernel's first launch, and later only if there is
/// reason. If that misses the GPU's own memory, the next step to use it shows the loss. But the
/// host reads managed and pinned memory through no step, so a pointer to those must never be
/// missed.
class StoredPointers {
 public:
  explicit StoredPointers(Memory& memory) : memory_(memory) {}

  /// Adds that memory to the reach of a launch.
  void follow(Step& step, bool must);

  /// Notes where any step may store a pointer to managed or pinned memory.
  void note_writes(const Step& step);

 private:
  bool gpu_holds_pointer_to_host(Watcher& watcher);

  Memory& memory_;
  // Both hold the starts of allocations.
  std::set<Address> unsearched_;
  std::set<Address> pointed_at_;  // Managed and pinned ones, from the GPU's own memory.
};

}  // namespace ulpscope::trace
