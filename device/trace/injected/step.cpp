#include "device/trace/injected/step.h"

#include <algorithm>

namespace ulpscope::trace {

bool Reach::add(Allocation& allocation, bool is_argument, bool is_only_read) {
  if (!watcher_->can_read(allocation)) {
    return false;
  }
  if (!has(allocation)) {
    for (Allocation* one : memory_->with_neighbours(allocation)) {
      if (watcher_->can_read(*one) && all_.insert(one).second) {
        parts_.push_back({one, is_argument, is_only_read});
      }
    }
  }
  return true;
}

void Reach::add_everything() {
  for (auto& [start, allocation] : memory_->all()) {
    if (allocation.kind != MemoryKind::pinned && allocation.kind != MemoryKind::foreign) {
      add(allocation, false);
    }
  }
}

bool Reach::has(const Allocation& allocation) const { return all_.contains(&allocation); }

bool Reach::has_host_memory() const {
  return std::ranges::any_of(
      parts_, [](const Part& part) { return host_can_write(part.allocation->kind); });
}

Range Step::written_through(const Pointer& pointer, Memory& memory) const {
  const auto joined = memory.with_neighbours(*memory.find(pointer.address));
  Address start = joined.front()->start;
  Address end = joined.back()->end();
  for (const Pointer& other : arguments.pointers) {
    if (kernels.front()->types.declared[other.parameter].is_const) {
      continue;
    }
    end = other.address > pointer.address ? std::min(end, other.address) : end;
    start = other.address >= start && other.address < pointer.address ? pointer.address : start;
  }
  return {start, end - start};
}

}  // namespace ulpscope::trace
