#include "device/trace/injected/step.h"

#include <algorithm>
#include <cstring>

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

void Reach::add_just_after(Address address) {
  if (Allocation* next = memory_->just_after(address)) {
    add(*next, false);
  }
}

void Reach::add_everything(Watch watch) {
  if (watch == Watch::nothing_more) {
    return;
  }
  for (auto& [start, allocation] : memory_->all()) {
    if ((watch == Watch::everything || allocation.kind != MemoryKind::pinned) &&
        allocation.kind != MemoryKind::foreign) {
      add(allocation, false);
    }
  }
}

bool Reach::has(const Allocation& allocation) const { return all_.contains(&allocation); }

bool Reach::has_host_memory() const {
  return std::ranges::any_of(
      parts_, [](const Part& part) { return host_can_write(part.allocation->kind); });
}

/// The order of the ranges does not count, since that of a graph's nodes is a matter of chance.
Digest Step::digest_of_sent(Memory& memory) const {
  Digest sum;
  for (const auto& [start, bytes] : sent_to_host) {
    Digest own;
    for (Word offset = 0; offset < bytes; offset += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const void*>(start + offset),
                  std::min<Word>(8, bytes - offset));
      const Word blanked = memory.is_address(word) ? 1 : word;
      const Allocation* known = blanked != word ? memory.find(word) : nullptr;
      const Word relocated = known != nullptr ? known->identity + (word - known->start) : blanked;
      own = combined(own, {word, relocated, blanked}, folded);
    }
    sum = combined(sum, own, std::plus());
  }
  return sum;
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
