#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "device/trace/injected/log.h"
#include "device/trace/injected/memory.h"
#include "device/trace/signature.h"

namespace ulpscope::trace {

/// A wait never lasts longer, since a kernel may itself be waiting for the host or another stream.
inline constexpr std::chrono::seconds patience{5};

inline constexpr std::size_t most_allocations = 1 << 16;

struct TypedRange {
  Range range;
  FloatLayout layout;
  std::uint32_t parameter;
};

/// Our kernels and their memory in one of the program's contexts, which must be the current one.
/// They run on the program's streams, and each step waits for the one before it, whatever its
/// stream, since two streams may share an allocation.
class Watcher {
 public:
  static constexpr std::size_t result_words = digest_words << 19;

  Watcher(Log& log, Memory& memory, Handle context);

  Handle context() const { return context_; }
  bool reads_pageable_memory() const { return reads_pageable_memory_; }
  bool can_read(const Allocation& allocation) const;

  /// What follows goes to that stream, after all that went before. Returns the stream's identity.
  std::uint64_t enter(Handle stream);
  void leave();
  Handle stream() const { return stream_; }

  /// Leaves the stream, and waits for it. False if the time is up. Patience lasts for a whole step.
  bool wait(std::chrono::seconds limit = patience);
  /// The driver's status of the work up to the last `leave`, once that ends or the time is up.
  int wait_for_earlier_work(std::chrono::seconds limit) const;

  /// Zeroed words for the GPU to write. They are given out again after `result_words` others.
  std::span<volatile Word> take_results(std::size_t count);
  std::uint64_t results_taken() const { return results_taken_; }

  /// Starts digests, which arrive as `digest_words` results for each range.
  void digest(std::span<const Range> ranges, volatile Word* results, std::uint8_t passed_over);

  /// The allocations that words of `ranges` point into. Nothing if the time is up.
  std::optional<std::vector<Allocation*>> pointed_at_from(std::span<const Range> ranges);

  /// Without `results`, it counts. With them, it says for each range whether it has gained a NaN
  /// since then, and an infinity. There may be up to `most_counting_blocks` ranges.
  void count_non_finite(std::span<const TypedRange> ranges, volatile Word* results);

  /// Does not wait for the program's work, and is done when it returns.
  void fill_now(Range range, std::uint8_t filling) const;

  /// For the next kernel to find.
  void fill_shared(std::uint8_t filling) const;

  /// Waits for the stream.
  std::vector<std::byte> download(Range range) const;

 private:
  void launch_digests(std::span<const Range> ranges, DigestBatch batch);
  void update_table();

  Memory& memory_;
  Handle context_;
  int device_ = 0;
  bool reads_pageable_memory_ = false;
  Handle digest_kernel_ = nullptr;
  Handle counting_kernel_ = nullptr;
  Handle filling_kernel_ = nullptr;
  unsigned multiprocessors_ = 0;
  int most_shared_bytes_ = 0;
  bool has_timed_out_ = false;
  Handle own_stream_ = nullptr;
  Handle last_work_ = nullptr;  // An event.
  Handle stream_ = nullptr;
  std::optional<std::uint64_t> stream_id_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> changes_of_stream_;

  Address sums_ = 0;
  Address counts_ = 0;
  Address table_ = 0;
  std::vector<KnownRange> table_entries_;
  std::uint64_t table_version_ = 0;

  volatile Word* results_ = nullptr;  // The marks follow them.
  std::uint64_t results_taken_ = 0;
};

inline Digest digest_at(const volatile Word* results) {
  return {results[0] - 1, results[1] - 1, results[2] - 1};
}

}  // namespace ulpscope::trace
