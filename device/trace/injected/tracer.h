#pragma once

#include <deque>

#include "device/trace/injected/graph.h"
#include "device/trace/injected/relaunch.h"
#include "device/trace/injected/stored_pointers.h"
#include "device/trace/injected/stray_writes.h"

namespace ulpscope::trace {

/// Logs a digest of each step's memory before and after it. Nothing waits for those: they arrive in
/// the host's memory, and are logged when a later call finds them there.
class Tracer {
 public:
  explicit Tracer(Log& its_log) : log(its_log), code(log, memory) {}

  /// Makes that context the current one.
  Watcher& watcher_of(Handle context, OwnCalls& own);
  /// Null if what goes to the stream is being captured for a graph, or if it is no stream.
  Watcher* watcher_of_stream(Handle stream, OwnCalls& own);

  /// Begins a step, which the caller describes and then passes to `look_before`. Null as for
  /// `watcher_of_stream`.
  Step* begin(StepKind kind, Handle stream, OwnCalls& own);
  /// Adds what the step was given a pointer to.
  void point_at(Address address, Allocation& allocation, bool is_certain,
                bool is_only_read = false);
  /// For a doubtful word among the step's arguments. Null if it leads to no allocation; what it may
  /// lead to instead is then watched, or named as unobserved.
  Allocation* allocation_behind(Address word, const ParameterType& type);
  void look_before(TextNumber name);
  /// After this step, only what the thread copies to the host is observed.
  void pass_over_thread();
  bool is_in_step() const { return step_.has_value(); }
  void look_after(bool was_refused, OwnCalls& own);

  /// The program now has managed or pinned memory.
  void note_host_memory();

  /// Logs the steps whose digests have arrived.
  void collect();
  /// Waits for our kernels, before memory that they may be reading goes.
  void settle(std::chrono::seconds limit = patience);
  void forget(Handle context);

  Log& log;
  Memory memory;
  Code code;
  Graphs graphs;
  StrayWrites stray_writes{log, memory};

  /// Virtual memory, which can be used only once it is mapped and opened to a device.
  std::set<Address> reservations;
  std::set<std::uint64_t> fresh_blocks;
  struct Mapping {
    std::size_t bytes;
    bool is_fresh;
  };
  std::map<Address, Mapping> closed_mappings;

 private:
  struct Pending {
    StepEntry entry{};
    std::vector<BufferEntry> buffers{};
    std::vector<TypedRange> typed{};
    std::size_t copied = 0;
    std::uint64_t taken_before = 0;
    /// The digests before, those after, those of what was copied, and then the flags of `typed`.
    std::span<volatile Word> results{};
  };
  struct Queue {
    std::unique_ptr<Watcher> watcher;
    std::deque<Pending> steps{};
  };
  struct Name {
    std::uint64_t hash = 0;
    std::uint64_t occurrences = 0;
  };

  /// The allocation at an address, be it one that we were not told of. Null for the host's memory.
  Allocation* allocation_at(Address address, const Watcher& watcher);
  void complete_launch(bool is_launched_again);
  bool is_alone() const;
  std::vector<TypedRange> typed_outputs();
  unsigned launches_wanted(bool is_suspect);
  void take_results();
  void digest_copied();
  void collect(Queue& queue);

  std::map<Handle, Queue> queues_;
  std::map<std::uint64_t, std::uint32_t> streams_;
  bool has_passed_over_ = false;
  std::optional<OtherThreads> since_host_memory_;
  std::map<TextNumber, Name> names_;
  std::map<std::uint64_t, std::uint64_t> launches_of_shape_;
  std::set<TextNumber> varying_;
  StoredPointers stored_pointers_{memory};

  std::optional<Step> step_;
  Pending current_;
  std::optional<Relaunch> relaunch_;
};

}  // namespace ulpscope::trace
