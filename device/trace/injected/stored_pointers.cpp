#include "device/trace/injected/stored_pointers.h"

#include <algorithm>

namespace ulpscope::trace {
namespace {

/// Follows the pointers in `sources`, and those in what they lead to. Returns whether that added
/// anything.
bool follow_from(std::vector<Allocation*> sources, Step& step) {
  const std::size_t parts_before = step.reach.parts().size();
  while (!sources.empty()) {
    const auto found = step.watcher.pointed_at_from(ranges_of(sources));
    if (!found) {
      step.reach.add_everything(Watch::everything);
      return false;
    }
    for (Allocation* source : sources) {
      source->may_hold_pointers = source->may_hold_pointers && !found->empty();
    }
    const std::size_t known = step.reach.parts().size();
    for (Allocation* allocation : *found) {
      if (allocation->kind != MemoryKind::foreign) {
        step.reach.add(*allocation, false);
      }
    }
    sources.clear();
    for (const auto& part : std::span(step.reach.parts()).subspan(known)) {
      sources.push_back(part.allocation);
    }
  }
  return step.reach.parts().size() > parts_before;
}

}  // namespace

void StoredPointers::note_writes(const Step& step) {
  const auto& parts = step.reach.parts();
  const bool may_bring_pointer = step.entry.kind == StepKind::copy_in ||
                                 step.entry.has_unseen_inputs || step.reach.has_host_memory() ||
                                 std::ranges::any_of(parts, [&](const auto& part) {
                                   return unsearched_.contains(part.allocation->start);
                                 });
  for (const auto& [allocation, is_argument, is_only_read] : parts) {
    if (may_bring_pointer && !is_only_read && !host_can_write(allocation->kind)) {
      unsearched_.insert(allocation->start);
    }
  }
}

bool StoredPointers::gpu_holds_pointer_to_host(Watcher& watcher) {
  const auto is_gone = [&](Address start) { return memory_.find(start) == nullptr; };
  std::erase_if(pointed_at_, is_gone);
  std::erase_if(unsearched_, is_gone);
  std::vector<Allocation*> due;
  for (const Address start : unsearched_) {
    if (Allocation* allocation = memory_.find(start); watcher.can_read(*allocation)) {
      due.push_back(allocation);
    }
  }
  if (!due.empty() && std::ranges::any_of(memory_.all(), [](const auto& one) {
        return host_can_write(one.second.kind);
      })) {
    const auto found = watcher.pointed_at_from(ranges_of(due));
    if (!found) {
      return true;
    }
    for (const Allocation* allocation : *found) {
      if (host_can_write(allocation->kind)) {
        pointed_at_.insert(allocation->start);
      }
    }
  }
  std::erase_if(unsearched_, [&](Address start) { return watcher.can_read(*memory_.find(start)); });
  return !pointed_at_.empty();
}

void StoredPointers::follow(Step& step, bool must) {
  const bool is_graph = step.entry.kind == StepKind::graph;
  const auto& parts = step.reach.parts();
  bool looks_everywhere = gpu_holds_pointer_to_host(step.watcher) || step.is_new || must;
  // A graph reaches all of the GPU's own memory already.
  if (!is_graph) {
    looks_everywhere =
        looks_everywhere || step.kernels.front()->follows_pointers ||
        step.reach.has_host_memory() ||
        std::ranges::any_of(parts, [](auto& part) { return part.allocation->may_hold_pointers; });
  }
  std::vector<Allocation*> sources;
  for (const auto& part : parts) {
    if (looks_everywhere || host_can_write(part.allocation->kind)) {
      sources.push_back(part.allocation);
    }
  }
  if (follow_from(std::move(sources), step) && !is_graph) {
    step.kernels.front()->follows_pointers = true;
  }
}

}  // namespace ulpscope::trace
