#include "device/trace/injected/stray_writes.h"

#include <algorithm>
#include <utility>

namespace ulpscope::trace {
namespace {

std::uint64_t hash_of_launch(const StepEntry& entry) {
  return folded(folded(folded(entry.name, entry.numbers), entry.offsets), entry.placement);
}

}  // namespace

void StrayWrites::look_before(const Step& step) {
  if (!step.is_new && !step.has_stray_pointer &&
      (time_left_ <= Clock::duration::zero() || cleared_.contains(hash_of_launch(step.entry)))) {
    return;
  }
  start_ = Clock::now();
  // Other processes may share what the program has pinned itself.
  for (const auto& [start, allocation] : memory_.all()) {
    if (host_can_write(allocation.kind) && (!allocation.is_registered || step.has_stray_pointer) &&
        step.watcher.can_read(allocation) && !step.reach.has(allocation)) {
      ranges_.push_back(allocation.range());
    }
  }
  if (ranges_.empty()) {
    time_left_ -= Clock::now() - start_;
    return;
  }
  digests_ = step.watcher.take_results(2 * ranges_.size() * digest_words);
  other_threads_.emplace(calls_host_ || step.entry.has_unseen_inputs);
  step.watcher.digest(ranges_, digests_.data(), 0);
}

void StrayWrites::look_after(const Step& step) {
  if (ranges_.empty()) {
    return;
  }
  const auto after = digests_.last(digest_words * ranges_.size());
  step.watcher.digest(std::exchange(ranges_, {}), after.data(), 0);
  const bool has_ended =
      step.watcher.wait(step.has_stray_pointer ? std::chrono::minutes(1) : patience);
  time_left_ -= Clock::now() - start_;
  if (has_ended && std::equal(after.begin(), after.end(), digests_.begin())) {
    cleared_.insert(hash_of_launch(step.entry));
  } else if (has_ended && !other_threads_->have_run()) {
    log_.say(EntryKind::stray_write, "");
  } else if (step.has_stray_pointer) {
    log_.say(EntryKind::unobserved,
             "whether a pointer that lies in no allocation is used to write pinned memory while "
             "another thread runs");
  }
}

}  // namespace ulpscope::trace
