#include "device/trace/injected/watcher.h"

#include <algorithm>
#include <thread>

namespace ulpscope::trace {
namespace {

Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }

Address allocated(std::size_t bytes) {
  Address start = 0;
  check(driver().allocate(&start, bytes), "to allocate its own memory");
  return start;
}

template <class Batch>
void launch(Handle kernel, std::size_t blocks, std::size_t rows, Handle stream, Batch batch,
            unsigned shared_bytes = 0) {
  void* parameter = &batch;
  check(driver().launch(kernel, blocks, rows, 1, watch_threads, 1, 1, shared_bytes, stream,
                        &parameter, nullptr),
        "to look at the program's memory");
}

}  // namespace

Watcher::Watcher(Log& log, Memory& memory, Handle context) : memory_(memory), context_(context) {
  const Driver& cuda = driver();
  check(cuda.current_device(&device_), "to find the GPU");
  const auto attribute = [&](int which) {
    int value = 0;
    check(cuda.device_attribute(&value, which, device_), "to describe the GPU");
    return value;
  };
  std::array<char, 256> name{};
  check(cuda.device_name(name.data(), name.size(), device_), "to name the GPU");
  log.say(EntryKind::device, name.data());
  reads_pageable_memory_ = attribute(cuda::pageable_memory_access) != 0;

  const int capability = 10 * attribute(cuda::capability_major) + attribute(cuda::capability_minor);
  const auto cubin = log.folder() + "/../" + std::to_string(capability) + ".cubin";
  Handle module = nullptr;
  check(cuda.load_module(&module, cubin.c_str()), "to load its kernels");
  for (const auto& [kernel, symbol] : {std::pair{&digest_kernel_, "ulpscope_digest"},
                                       {&counting_kernel_, "ulpscope_count"},
                                       {&filling_kernel_, "ulpscope_fill_shared"}}) {
    check(cuda.module_function(kernel, module, symbol), "to load its kernels");
    check(cuda.load_function(*kernel), "to load its kernels");
  }
  multiprocessors_ = attribute(cuda::multiprocessors);
  most_shared_bytes_ = attribute(cuda::most_shared_bytes);
  check(
      cuda.set_function_attribute(filling_kernel_, cuda::dynamic_shared_limit, most_shared_bytes_),
      "to load its kernels");
  check(cuda.create_stream(&own_stream_, cuda::non_blocking_stream), "to make a stream");
  check(cuda.create_event(&last_work_, cuda::event_without_timing), "to make an event");

  constexpr std::size_t sum_bytes = sizeof(Word) * (digest_words + 1) * batch_ranges;
  sums_ = allocated(sum_bytes + most_allocations * sizeof(KnownRange));
  table_ = sums_ + sum_bytes;
  fill_now({sums_, sum_bytes}, 0);
  // Every run takes this, so that the program finds as much free memory in each.
  counts_ = allocated(std::size_t{most_counting_blocks} * watch_threads * counting_bytes);
  void* pinned = nullptr;
  check(cuda.allocate_pinned(&pinned, result_words * sizeof(Word) + most_allocations,
                             cuda::portable_and_mapped),
        "to allocate its own memory");
  results_ = static_cast<Word*>(pinned);
}

bool Watcher::can_read(const Allocation& allocation) const {
  if (host_can_write(allocation.kind) && allocation.module == nullptr) {
    return true;
  }
  return allocation.context != nullptr ? allocation.context == context_
                                       : allocation.device == device_;
}

std::uint64_t Watcher::enter(Handle stream) {
  unsigned long long id = 0;
  check(driver().stream_id(stream, &id), "to identify a stream");
  if (stream_id_ && id != *stream_id_) {
    // Work that waits for this stream would never end, were this stream to wait for it.
    if (changes_of_stream_.emplace(*stream_id_, id).second &&
        wait_for_earlier_work(std::chrono::minutes(1)) == cuda::not_ready) {
      throw Failure(
          "work on one stream did not end within a minute, and may be waiting for another; "
          "trace cannot observe streams that must run side by side");
    }
    check(driver().wait_for_event(stream, last_work_, 0), "to put two streams in order");
  }
  stream_ = stream;
  stream_id_ = id;
  has_timed_out_ = false;
  return id;
}

void Watcher::leave() { check(driver().record_event(last_work_, stream_), "to mark a stream"); }

bool Watcher::wait(std::chrono::seconds limit) {
  leave();
  const int status =
      wait_for_earlier_work(has_timed_out_ && limit == patience ? std::chrono::seconds() : limit);
  has_timed_out_ = status != 0;
  check(status == cuda::not_ready ? 0 : status, "to wait for the GPU");
  return status == 0;
}

int Watcher::wait_for_earlier_work(std::chrono::seconds limit) const {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  int status = 0;
  while ((status = driver().query_event(last_work_)) == cuda::not_ready &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  return status;
}

std::span<volatile Word> Watcher::take_results(std::size_t count) {
  if (const auto left = result_words - results_taken_ % result_words; count > left) {
    results_taken_ += left;
  }
  const std::span taken(results_ + results_taken_ % result_words, count);
  results_taken_ += count;
  for (volatile Word& word : taken) {
    word = 0;
  }
  return taken;
}

void Watcher::update_table() {
  if (table_version_ == memory_.version()) {
    return;
  }
  table_version_ = memory_.version();
  table_entries_.clear();
  for (const auto& [start, allocation] : memory_.all()) {
    table_entries_.push_back({start, allocation.bytes, allocation.identity});
  }
  if (table_entries_.size() > most_allocations) {
    throw Failure("the program holds more than the limit of 65,536 allocations");
  }
  // The driver has taken what it needs of pageable memory when it returns.
  check(driver().copy(table_, address_of(table_entries_.data()),
                      table_entries_.size() * sizeof(KnownRange), stream_),
        "to list the allocations");
}

void Watcher::launch_digests(std::span<const Range> ranges, DigestBatch batch) {
  batch.addresses = {table_, table_entries_.size(), {}};
  std::ranges::copy(memory_.host_ranges(), batch.addresses.host);
  batch.sums = sums_;
  for (std::size_t done = 0; done < ranges.size(); done += batch_ranges) {
    const auto part =
        ranges.subspan(done, std::min<std::size_t>(batch_ranges, ranges.size() - done));
    std::ranges::copy(part, batch.ranges);
    const Word longest = std::ranges::max(part, {}, &Range::bytes).bytes;
    launch(digest_kernel_, std::min<Word>(longest / (64 * watch_threads) + 1, most_digest_blocks),
           part.size(), stream_, batch);
    batch.results += batch.results != 0 ? sizeof(Word) * digest_words * batch_ranges : 0;
  }
}

void Watcher::digest(std::span<const Range> ranges, volatile Word* results,
                     std::uint8_t passed_over) {
  update_table();
  DigestBatch batch{};
  batch.results = address_of(results);
  batch.passed_over = passed_over * 0x0101010101010101ULL;
  launch_digests(ranges, batch);
}

std::optional<std::vector<Allocation*>> Watcher::pointed_at_from(std::span<const Range> ranges) {
  update_table();
  auto* marks = reinterpret_cast<volatile unsigned char*>(results_ + result_words);
  std::fill_n(marks, table_entries_.size(), 0);
  DigestBatch batch{};
  batch.marks = address_of(marks);
  launch_digests(ranges, batch);
  if (!wait()) {
    return std::nullopt;
  }
  std::vector<Allocation*> found;
  for (std::size_t entry = 0; entry < table_entries_.size(); ++entry) {
    if (marks[entry] != 0) {
      found.push_back(memory_.find(table_entries_[entry].start));
    }
  }
  return found;
}

void Watcher::count_non_finite(std::span<const TypedRange> ranges, volatile Word* results) {
  for (std::size_t done = 0; done < ranges.size(); done += batch_ranges) {
    const std::size_t most_blocks = most_counting_blocks / std::max<std::size_t>(ranges.size(), 2);
    const std::size_t rows = std::min<std::size_t>(batch_ranges, ranges.size() - done);
    CountingBatch batch{};
    Word longest = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto& [range, layout, parameter] = ranges[done + row];
      batch.ranges[row] = range;
      batch.widths[row] = layout.bytes;
      batch.exponent_bits[row] = layout.exponent_bits;
      longest = std::max(longest, range.bytes / layout.bytes);
    }
    batch.counts = counts_ + done * most_blocks * watch_threads * counting_bytes;
    batch.results = results != nullptr ? address_of(results + 2 * done) : 0;
    launch(counting_kernel_, std::min<Word>(longest / watch_threads + 1, most_blocks), rows,
           stream_, batch);
  }
}

void Watcher::fill_now(Range range, std::uint8_t filling) const {
  check(driver().fill(range.start, filling, range.bytes, own_stream_), "to fill new memory");
  check(driver().synchronize(own_stream_), "to fill new memory");
}

void Watcher::fill_shared(std::uint8_t filling) const {
  launch(filling_kernel_, std::size_t{4} * multiprocessors_, 1, stream_,
         SharedFilling{filling * 0x0101010101010101ULL, static_cast<Word>(most_shared_bytes_)},
         most_shared_bytes_);
}

std::vector<std::byte> Watcher::download(Range range) const {
  std::vector<std::byte> bytes(range.bytes);
  check(driver().synchronize(stream_), "to read the program's memory");
  check(driver().copy(address_of(bytes.data()), range.start, range.bytes, stream_),
        "to read the program's memory");
  check(driver().synchronize(stream_), "to read the program's memory");
  return bytes;
}

}  // namespace ulpscope::trace
