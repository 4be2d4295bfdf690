#pragma once

#include <functional>

#include "device/trace/injected/code.h"
#include "device/trace/injected/watcher.h"

namespace ulpscope::trace {

/// The allocations that a step can read or write.
class Reach {
 public:
  struct Part {
    Allocation* allocation;
    bool is_argument;
    bool is_only_read;
  };

  Reach(Memory& memory, const Watcher& watcher) : memory_(&memory), watcher_(&watcher) {}

  /// Returns false for memory that this GPU may be unable to read, which is left out.
  bool add(Allocation& allocation, bool is_argument, bool is_only_read = false);
  /// A kernel may add to a pointer so as to reach the allocation after the one that holds it.
  void add_just_after(Address address);
  void add_everything(Watch watch);

  const std::vector<Part>& parts() const { return parts_; }
  bool has(const Allocation& allocation) const;
  bool has_host_memory() const;

 private:
  Memory* memory_;
  const Watcher* watcher_;
  std::vector<Part> parts_;
  std::set<const Allocation*> all_;
};

/// A call of the program that is being observed.
struct Step {
  Step(Memory& memory, Watcher& its_watcher) : watcher(its_watcher), reach(memory, its_watcher) {}

  Watcher& watcher;
  StepEntry entry{};
  Reach reach;
  std::vector<Range> copied;  // On the GPU's side.
  bool copied_has_gaps = false;
  std::vector<Range> sent_to_host;  // What a graph writes of the host's plain memory.

  std::vector<std::shared_ptr<Kernel>> kernels;  // One, unless it is a graph.
  bool is_new = false;  // No launch before it had that kernel, or that graph as it is now.
  bool has_stray_pointer = false;  // One that leads to no memory, and so may be shifted to any.
  Arguments arguments;
  std::function<int()> launch_again;

  /// Of `sent_to_host` as it is now.
  Digest digest_of_sent(Memory& memory) const;

  /// For a pointer among a kernel's arguments, the memory up to the next that may be written
  /// through. The first in an allocation also has what lies before it.
  Range written_through(const Pointer& pointer, Memory& memory) const;
};

}  // namespace ulpscope::trace
