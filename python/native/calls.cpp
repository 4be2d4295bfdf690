#include "python/native/calls.h"

#include <algorithm>
#include <cstring>

#include "support/context.h"

namespace ulpscope::python {

void Calls::ask(Call call, std::size_t result_bytes) {
  std::unique_lock lock(mutex_);
  call.slot = std::ranges::find(slots_, State::free, &Slot::state) - slots_.begin();
  Slot& slot = call.slot < slots_.size() ? slots_[call.slot] : slots_.emplace_back();
  slot.state = State::asked;
  slot.call = call;
  waiting_.push_back(&slot);
  has_work_.notify_one();
  slot.has_answer.wait(lock, [&] { return slot.state == State::answered || is_abandoned_; });
  if (slot.state != State::answered) {
    throw Interrupted();
  }
  if (slot.results != nullptr) {
    lock.unlock();
    std::memcpy(call.results, slot.results, result_bytes);
    lock.lock();
  }
  slot.state = State::free;
}

std::optional<std::size_t> Calls::take(std::span<Call> into, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  has_work_.wait_for(lock, patience, [&] { return is_finished_ || !waiting_.empty(); });
  if (is_finished_) {
    return std::nullopt;
  }
  std::size_t count = 0;
  for (; count < into.size() && !waiting_.empty(); waiting_.pop_front()) {
    into[count++] = waiting_.front()->call;
  }
  return count;
}

void Calls::answer(std::size_t slot, const void* results) {
  const std::lock_guard lock(mutex_);
  slots_[slot].results = results;
  slots_[slot].state = State::answered;
  slots_[slot].has_answer.notify_one();
}

void Calls::finish() {
  const std::lock_guard lock(mutex_);
  is_finished_ = true;
  has_work_.notify_all();
}

void Calls::abandon() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  for (Slot& slot : slots_) {
    slot.has_answer.notify_one();
  }
}

}  // namespace ulpscope::python
