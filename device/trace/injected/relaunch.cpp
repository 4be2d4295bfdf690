#include "device/trace/injected/relaunch.h"

#include <algorithm>
#include <cstring>

namespace ulpscope::trace {
namespace {

constexpr Word room_for_all = Word{1} << 30;
constexpr Word most_copied_bytes = Word{8} << 30;
constexpr Word most_compared_bytes = Word{256} << 20;
constexpr std::size_t most_differences = 1 << 16;
constexpr std::chrono::seconds time_for_one_kernel{2};
constexpr const char* too_slow = "it did not end within 5 seconds";

Word rounded_up(Word bytes) { return (bytes + 255) / 256 * 256; }

const char* obstacle_to(const Step& step) {
  for (const auto& kernel : step.kernels) {
    if (kernel->code.allocates) {
      return "it calls malloc";
    }
    if (kernel->symbol.find("nccl") != std::string::npos) {
      return "it works together with other GPUs";
    }
  }
  for (const auto& part : step.reach.parts()) {
    if (part.allocation->kind == MemoryKind::foreign) {
      return "it uses memory of another process or of a graph";
    }
  }
  return step.entry.has_unseen_inputs ? "it does more than compute and copy" : nullptr;
}

}  // namespace

Relaunch::Relaunch(Log& log, Memory& memory, const Step& step, unsigned launches)
    : log_(log), memory_(memory), step_(step), launches_(launches), obstacle_(obstacle_to(step)) {
  entry_.order = step.entry.order;
  entry_.lists_all_differences = true;
  if (obstacle_ == nullptr) {
    copy_memory();
  }
}

Relaunch::~Relaunch() {
  if (copies_ != 0) {
    driver().free(copies_);
  }
}

/// All memory is watched, so that a launch which writes beyond the copy is not repeated.
void Relaunch::copy_memory() {
  Reach all = step_.reach;
  all.add_everything(Watch::gpu_memory);
  Word needed = 0;
  Word total = 0;
  for (const auto& part : all.parts()) {
    total += rounded_up(part.allocation->bytes);
    needed += step_.reach.has(*part.allocation) ? rounded_up(part.allocation->bytes) : 0;
  }
  const bool copies_all = total <= room_for_all;
  if (needed > most_copied_bytes ||
      driver().allocate(&copies_, (copies_all ? total : needed) + 1) != 0) {
    copies_ = 0;
    obstacle_ = "there was no room for a copy of its memory";
    return;
  }
  Address next = copies_;
  for (const auto& part : all.parts()) {
    const Allocation& allocation = *part.allocation;
    // Another thread may be writing managed memory that the launch does not use.
    const bool is_used = step_.reach.has(allocation);
    const bool is_copied = is_used || (copies_all && !host_can_write(allocation.kind));
    watched_.push_back({allocation.range(), is_copied ? next : 0});
    if (is_copied) {
      check(driver().copy(next, allocation.start, allocation.bytes, step_.watcher.stream()),
            "to copy the program's memory");
      next += rounded_up(allocation.bytes);
    }
  }
  results_ = step_.watcher.take_results(digest_words * watched_.size());
  if (auto now = digests()) {
    before_ = std::move(*now);
    if (step_.reach.has_host_memory() && digests() != before_) {
      obstacle_ = "the host writes its memory meanwhile";
    }
  } else {
    obstacle_ = too_slow;
  }
}

std::optional<Relaunch::Digests> Relaunch::digests() {
  std::vector<Range> ranges;
  std::ranges::transform(watched_, std::back_inserter(ranges), &Watched::range);
  step_.watcher.digest(ranges, results_.data(), 0);
  if (!step_.watcher.wait()) {
    return std::nullopt;
  }
  Digests all;
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    all.push_back(digest_at(&results_[digest_words * index]).exact);
  }
  all.push_back(step_.digest_of_sent(memory_).exact);
  return all;
}

void Relaunch::restore(const Digests& now) {
  for (std::size_t index = 0; index < watched_.size(); ++index) {
    if (const auto& [range, copy] = watched_[index]; now[index] != before_[index]) {
      check(driver().copy(range.start, copy, range.bytes, step_.watcher.stream()),
            "to restore the program's memory");
    }
  }
}

/// Notes where that allocation now differs from `earlier`, and keeps it there for the next time.
void Relaunch::compare(std::size_t index, std::vector<std::byte>& earlier) {
  const Range range = watched_[index].range;
  if (range.bytes > most_compared_bytes) {
    entry_.lists_all_differences = false;
  }
  auto now = step_.watcher.download({range.start, std::min(range.bytes, most_compared_bytes)});
  std::uint64_t differing = 0;
  for (std::size_t offset = 0; offset < earlier.size(); offset += 8) {
    DifferenceEntry difference{};
    const auto bytes = std::min<std::size_t>(8, earlier.size() - offset);
    std::memcpy(&difference.first, &earlier[offset], bytes);
    std::memcpy(&difference.second, &now[offset], bytes);
    if (difference.first == difference.second) {
      continue;
    }
    for (auto bits = difference.first ^ difference.second; bits != 0; bits >>= 8) {
      differing += (bits & 0xff) != 0 ? 1 : 0;
    }
    if (differences_.size() == most_differences) {
      entry_.lists_all_differences = false;
      continue;
    }
    Address nearest = memory_.with_neighbours(*memory_.find(range.start)).front()->start;
    for (const Pointer& pointer : step_.arguments.pointers) {
      const Kernel& kernel = *step_.kernels.front();
      if (pointer.address >= nearest && pointer.address < range.start + offset + bytes &&
          !kernel.types.declared[pointer.parameter].is_const) {
        nearest = pointer.address;
        difference.parameter = pointer.parameter + 1;
        difference.type = log_.number_of(kernel.types.pointed_at(pointer.parameter));
      }
    }
    differences_.push_back(difference);
  }
  entry_.differing_bytes = std::max(entry_.differing_bytes, differing);
  earlier = std::move(now);
}

const char* Relaunch::repeat() {
  const auto deadline = std::chrono::steady_clock::now() + time_for_one_kernel;
  std::set<Digests> results;
  Digests last;
  std::map<std::size_t, std::vector<std::byte>> kept;  // Once an allocation has varied.
  unsigned comparisons = 0;
  for (;;) {
    const auto now = digests();
    if (!now) {
      return too_slow;
    }
    results.insert(*now);
    entry_.results = results.size();
    ++entry_.launches;
    for (std::size_t index = 0; index < watched_.size(); ++index) {
      if (watched_[index].copy == 0 && (*now)[index] != before_[index]) {
        return "it writes memory that its arguments do not lead to";
      }
    }
    if (!last.empty() && last != *now && comparisons++ < 4) {
      for (std::size_t index = 0; index < watched_.size(); ++index) {
        if (last[index] != (*now)[index]) {
          compare(index, kept[index]);
        }
      }
    }
    last = *now;
    // The spread is known only once a result has changed twice.
    const bool wants_more = entry_.launches < (comparisons == 1 ? 4 : 1) * launches_;
    if (!wants_more || (entry_.launches > 2 && std::chrono::steady_clock::now() > deadline)) {
      return nullptr;
    }
    restore(*now);
    check(step_.launch_again(), "to launch a kernel again");
  }
}

bool Relaunch::finish() {
  obstacle_ = obstacle_ != nullptr ? obstacle_ : repeat();
  entry_.obstacle = log_.number_of(obstacle_ != nullptr ? obstacle_ : "");
  log_.write(EntryKind::relaunch, entry_, differences_);
  return entry_.results > 1;
}

}  // namespace ulpscope::trace
