#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>

namespace ulpscope::python {

/// An engine's thread wants the callable's results. ulpscope/_engine.py has the same layout.
struct Call {
  std::uint64_t slot;  // No two calls that are under way have the same one.
  std::uint64_t count;
  std::uint64_t first;   // Without `operands`, the inputs are the binary32 encodings from here up.
  const void* operands;  // All the first operands, then all the second ones, and so on.
  void* results;
};

/// Hands calls from the engine's threads to Python's. The engine never enters the interpreter, so
/// the callable runs in the user's own thread, and what it raises never meets C++.
class Calls {
 public:
  /// Returns once the results are in place. Throws `Interrupted` after `abandon`.
  void ask(Call call, std::size_t result_bytes);

  /// Waits a while for calls, and returns how many it put `into` there. Empty after `finish`.
  std::optional<std::size_t> take(std::span<Call> into, std::chrono::milliseconds patience);

  /// `results` is null if they are in place. Otherwise the asking thread copies them from there,
  /// and has done so by the time that this slot is next taken.
  void answer(std::size_t slot, const void* results);

  /// No more calls will come.
  void finish();
  /// No more answers will come.
  void abandon();

 private:
  enum class State : std::uint8_t { free, asked, answered };
  struct Slot {
    State state = State::free;
    Call call{};
    const void* results = nullptr;
    std::condition_variable has_answer{};
  };

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Slot> slots_;
  std::deque<Slot*> waiting_;
  bool is_finished_ = false;
  bool is_abandoned_ = false;
};

}  // namespace ulpscope::python
