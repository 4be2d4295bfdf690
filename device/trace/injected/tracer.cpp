#include "device/trace/injected/tracer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/trace/injected/saving.h"
#include "device/trace/injected/whereabouts.h"

namespace ulpscope::trace {
namespace {

constexpr unsigned usual_launches = 8;
constexpr unsigned suspects_launches = 32;
constexpr std::uint64_t steps_with_stacks = 256;

thread_local bool is_passed_over = false;

std::vector<Range> ranges_of(const Reach& reach, bool only_written) {
  std::vector<Range> ranges;
  for (const auto& part : reach.parts()) {
    if (!only_written || !part.is_only_read) {
      ranges.push_back(part.allocation->range());
    }
  }
  return ranges;
}

bool is_saved(const Step& step, const Orders& orders) {
  return step.entry.kind == StepKind::kernel && orders.launch_to_save != 0 &&
         step.entry.launch == orders.launch_to_save;
}

}  // namespace

Watcher& Tracer::watcher_of(Handle context, OwnCalls& own) {
  own.use_context(context);
  auto known = queues_.find(context);
  if (known == queues_.end()) {
    known = queues_.emplace(context, Queue{std::make_unique<Watcher>(log, memory, context)}).first;
  }
  return *known->second.watcher;
}

Watcher* Tracer::watcher_of_stream(Handle stream, OwnCalls& own) {
  int is_capturing = 0;
  Handle context = nullptr;
  // If one of these fails, so will the program's own call.
  if (driver().is_capturing(stream, &is_capturing) != 0 || is_capturing != 0 ||
      driver().stream_context(stream, &context) != 0) {
    return nullptr;
  }
  return &watcher_of(context, own);
}

Allocation* Tracer::allocation_at(Address address, const Watcher& watcher) {
  Allocation* known = memory.find(address);
  if (known != nullptr && known->kind != MemoryKind::foreign) {
    return known;
  }
  // We hear nothing when such memory goes, so the driver is asked each time.
  Address start = 0;
  std::size_t bytes = 0;
  if (driver().address_range(&start, &bytes, address) != 0 || bytes == 0) {
    if (known != nullptr) {
      memory.remove(address, 1);
    }
    return nullptr;
  }
  if (known != nullptr && known->start == start && known->bytes == bytes) {
    return known;
  }
  const auto next = memory.all().lower_bound(start);
  if (known == nullptr && next != memory.all().end() && next->first < start + bytes) {
    return nullptr;  // It is a variable beside those that we know.
  }
  return &memory.add({start, bytes, MemoryKind::foreign, watcher.context()});
}

Step* Tracer::begin(StepKind kind, Handle stream, OwnCalls& own) {
  Watcher* watcher =
      is_passed_over && kind != StepKind::copy_out ? nullptr : watcher_of_stream(stream, own);
  if (watcher == nullptr) {
    return nullptr;
  }
  StepEntry& entry = step_.emplace(memory, *watcher).entry;
  entry.kind = kind;
  entry.order = log.begin_step();
  entry.thread = thread_number();
  entry.stream = streams_.try_emplace(watcher->enter(stream), streams_.size()).first->second;
  entry.range = log.number_of(open_ranges());
  return &*step_;
}

void Tracer::note_host_memory() {
  if (!since_host_memory_) {
    since_host_memory_.emplace(false);
  }
}

void Tracer::pass_over_thread() {
  is_passed_over = true;
  has_passed_over_ = true;
  log.write(EntryKind::tuner, step_->entry.thread, std::string_view());
}

void Tracer::point_at(Address address, Allocation& allocation, bool is_certain, bool is_only_read) {
  // A word in a structure may be a stale address, so only certain ones count as a loss.
  if (!step_->reach.add(allocation, true, is_only_read) && is_certain) {
    log.say(EntryKind::unobserved, "the use of another GPU's or context's memory");
  }
  StepEntry& entry = step_->entry;
  entry.offsets = folded(entry.offsets, address - allocation.start);
  entry.placement = folded(entry.placement, allocation.identity);
}

Allocation* Tracer::allocation_behind(Address word, const ParameterType& type) {
  if (Allocation* allocation = allocation_at(word, step_->watcher)) {
    return allocation;
  }
  if (!type.is_pointer || type.is_const || graphs.ready.contains(reinterpret_cast<Handle>(word))) {
    return nullptr;
  }
  if (step_->watcher.reads_pageable_memory() && host_can_read(word)) {
    log.say(EntryKind::unobserved, "memory from the host's malloc that kernels are given");
  } else if (memory.find(word - 1) == nullptr) {
    step_->has_stray_pointer = true;
  }
  return nullptr;
}

/// What kernels and graphs have in common.
void Tracer::complete_launch(bool is_launched_again) {
  Step& step = *step_;
  for (const auto& kernel : step.kernels) {
    step.entry.prints |= kernel->code.prints;
    if (kernel->code.allocates) {
      log.say(EntryKind::unobserved, "memory that kernels get from malloc or new");
    }
  }
  step.entry.has_plain_address &= step.watcher.reads_pageable_memory();
  if (step.has_stray_pointer) {
    step.reach.add_everything(is_alone() ? Watch::gpu_memory : Watch::everything);
  }
  stored_pointers_.follow(step, is_launched_again);
  if (step.entry.kind == StepKind::kernel && log.orders().counts_nans) {
    current_.typed = typed_outputs();
  }
  if (step.entry.launch != 0) {
    step.reach.add_everything(log.orders().watch);
  }
}

/// The work of another context or of XLA's tuner is in no order with the step's, and may write too.
bool Tracer::is_alone() const { return queues_.size() == 1 && !has_passed_over_; }

std::vector<TypedRange> Tracer::typed_outputs() {
  const Kernel& kernel = *step_->kernels.front();
  std::vector<TypedRange> typed;
  bool has_all = true;
  for (const Pointer& pointer : step_->arguments.pointers) {
    const auto& format = kernel.types.pointed_at(pointer.parameter);
    const auto layout = float_layout(format);
    if (kernel.types.declared[pointer.parameter].is_const ||
        !step_->reach.has(*memory.find(pointer.address))) {
      continue;
    }
    has_all = has_all && !format.empty() && typed.size() < most_counting_blocks;
    const Range range = step_->written_through(pointer, memory);
    if (layout && range.start % layout->bytes == 0 && typed.size() < most_counting_blocks) {
      typed.push_back({range, *layout, pointer.parameter + 1});
    }
  }
  step_->entry.has_types = has_all;
  return typed;
}

/// Of each kernel and shape, launches 1, 2, 3, 4, 8, 16 and so on are repeated, until one varies.
unsigned Tracer::launches_wanted(bool is_suspect) {
  const StepEntry& entry = step_->entry;
  if (!log.orders().relaunches || entry.launch == 0) {
    return 0;
  }
  std::uint64_t shape = entry.name;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    shape = folded(folded(shape, entry.grid[axis]), entry.block[axis]);
  }
  const auto count = ++launches_of_shape_[shape];
  if (is_suspect) {
    return suspects_launches;
  }
  const bool is_due = count == 3 || std::has_single_bit(count);
  return is_due && !varying_.contains(entry.name) ? usual_launches : 0;
}

void Tracer::take_results() {
  Watcher& watcher = step_->watcher;
  Queue& queue = queues_.at(watcher.context());
  std::size_t digests = current_.copied;
  for (const auto& [allocation, is_argument, is_only_read] : step_->reach.parts()) {
    current_.buffers.push_back({allocation->identity,
                                allocation->number,
                                allocation->kind,
                                is_argument,
                                is_only_read,
                                {},
                                {}});
    digests += is_only_read ? 1 : 2;
  }
  // One step takes less than half of the words, even if it is launched again.
  while (!queue.steps.empty() &&
         watcher.results_taken() - queue.steps.front().taken_before > Watcher::result_words / 4) {
    watcher.wait();
    collect(queue);
  }
  current_.taken_before = watcher.results_taken();
  current_.results = watcher.take_results(digest_words * digests + 2 * current_.typed.size());
}

/// Memory that was never set counts in a copy, unless the range has gaps that are not copied.
void Tracer::digest_copied() {
  step_->watcher.digest(step_->copied, current_.results.last(digest_words * current_.copied).data(),
                        step_->copied_has_gaps ? log.orders().passed_over : 0);
}

void Tracer::look_before(TextNumber name) {
  Step& step = *step_;
  StepEntry& entry = step.entry;
  const Orders& orders = log.orders();
  entry.name = name;
  entry.launch = entry.kind <= StepKind::graph && !is_passed_over ? log.next_launch() : 0;
  Name& own = names_[entry.name];
  own.hash = own.hash != 0 ? own.hash : hash_of_name(log.text_of(entry.name));
  entry.occurrence = ++own.occurrences;
  const bool is_suspect =
      std::ranges::count(orders.suspects, Suspect{own.hash, entry.occurrence}) != 0;
  const unsigned launches = launches_wanted(is_suspect);
  if (is_suspect || launches > 0 || entry.occurrence == 1 || entry.order <= steps_with_stacks) {
    entry.stack = log.number_of(call_stack());
  }

  current_ = {.copied = step.copied.size()};
  if (entry.kind <= StepKind::graph) {
    complete_launch(launches > 0);
  }
  stored_pointers_.note_writes(step);
  if (step.reach.has_host_memory()) {
    note_host_memory();
    entry.beside_threads = since_host_memory_->have_run();
  }
  take_results();
  step.watcher.digest(ranges_of(step.reach, false), current_.results.data(), orders.passed_over);
  step.watcher.count_non_finite(current_.typed, nullptr);
  if (entry.kind == StepKind::copy_out) {
    digest_copied();
  }
  if (is_saved(step, orders)) {
    save_values(log, step);
    save_memory(log, memory, step, "before");
  }
  if (launches > 0) {
    relaunch_.emplace(log, memory, step, launches);
  }
  if (entry.launch != 0 && !orders.relaunches && is_alone()) {
    stray_writes.look_before(step);
  }
  if (entry.launch != 0 && orders.fills_shared) {
    step.watcher.fill_shared(orders.filling);
  }
}

void Tracer::look_after(bool was_refused, OwnCalls& own) {
  Step& step = *step_;
  own.use_context(step.watcher.context());
  step.entry.was_refused = was_refused;
  if (relaunch_ && !was_refused && relaunch_->finish()) {
    varying_.insert(step.entry.name);
    for (const auto& kernel : step.kernels) {
      code.log_image(*kernel);
    }
  }
  relaunch_.reset();
  stray_writes.look_after(step);
  if (is_saved(step, log.orders())) {
    save_memory(log, memory, step, "after");
  }
  // The flags come first, so that they have arrived when the digests have.
  const auto flags = current_.results.last(2 * current_.typed.size());
  step.watcher.count_non_finite(current_.typed, flags.data());
  step.watcher.digest(ranges_of(step.reach, true),
                      current_.results.data() + digest_words * current_.buffers.size(),
                      log.orders().passed_over);
  if (step.entry.kind == StepKind::copy_in) {
    digest_copied();
  }
  // The host must not write memory while we read it.
  if (!step.sent_to_host.empty() && !was_refused) {
    if (!step.watcher.wait(std::chrono::minutes(1))) {
      throw Failure("a graph that copies to the host did not end within a minute");
    }
    step.entry.copied = step.digest_of_sent(memory);
  } else if (step.reach.has_host_memory()) {
    step.watcher.wait();
  } else {
    step.watcher.leave();
  }
  current_.entry = step.entry;
  Queue& queue = queues_.at(step.watcher.context());
  queue.steps.push_back(std::move(current_));
  step_.reset();
  collect(queue);
}

void Tracer::collect(Queue& queue) {
  for (; !queue.steps.empty(); queue.steps.pop_front()) {
    auto& [entry, buffers, typed, copied, taken_before, results] = queue.steps.front();
    const auto digests = results.first(results.size() - 2 * typed.size());
    if (std::any_of(digests.rbegin(), digests.rend(), [](Word word) { return word == 0; })) {
      return;
    }
    const volatile Word* next = results.data();
    const auto take = [&] { return digest_at(std::exchange(next, next + digest_words)); };
    for (BufferEntry& buffer : buffers) {
      buffer.before = take();
      // An address that is stored in its memory may be the host's too.
      entry.has_plain_address |= entry.launch != 0 && queue.watcher->reads_pageable_memory() &&
                                 buffer.before.exact != buffer.before.by_allocation;
    }
    for (BufferEntry& buffer : buffers) {
      buffer.after = buffer.is_only_read ? buffer.before : take();
    }
    for (std::size_t index = 0; index < copied; ++index) {
      entry.copied = combined(entry.copied, take(), folded);
    }
    for (const TypedRange& range : typed) {
      entry.nan_parameter = next[0] != 0 ? range.parameter : entry.nan_parameter;
      entry.infinity_parameter = next[1] != 0 ? range.parameter : entry.infinity_parameter;
      next += 2;
    }
    log.write(EntryKind::step, entry, buffers);
  }
}

void Tracer::collect() {
  for (auto& [context, queue] : queues_) {
    collect(queue);
  }
}

void Tracer::settle(std::chrono::seconds limit) {
  for (auto& [context, queue] : queues_) {
    collect(queue);
    const int status = queue.steps.empty() ? 0 : queue.watcher->wait_for_earlier_work(limit);
    collect(queue);
    check(queue.steps.empty() || status == cuda::not_ready ? 0 : status, "to wait for the GPU");
  }
}

void Tracer::forget(Handle context) {
  queues_.erase(context);
  memory.remove_if([&](const Allocation& allocation) { return allocation.context == context; });
  code.forget_kernels();
}

}  // namespace ulpscope::trace
