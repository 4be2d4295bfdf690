#pragma once

#include <chrono>
#include <span>

#include "device/ptx/instructions.h"

namespace ulpscope::ptx {

/// Runs a program for many threads. Several callers may share one.
class Machine {
 public:
  explicit Machine(Program program);

  /// Whether any thread's result can be uncertain.
  bool has_doubts() const;

  /// Lets a run leave threads unfinished, and says which as kernels/host_protocol.h does.
  struct Patience {
    double seconds;  // Of this CPU's time, for the threads that run side by side.
    std::span<std::uint8_t> endings;
  };

  /// Returns a byte a thread, not zero where its result is uncertain, or nothing if none can be.
  /// Throws `Error` if a thread traps, leaves its memory, or without `patience` runs for longer
  /// than `limit`.
  std::vector<std::uint8_t> run(std::size_t threads, std::span<const std::byte> operands,
                                std::span<std::byte> results, std::chrono::seconds limit,
                                const Patience* patience = nullptr) const;

 private:
  class Run;

  enum class Action : std::uint8_t { compute, load, store, branch, trap, doubt };

  struct Bound {
    Action action;
    std::size_t step;
    const Instruction* instruction = nullptr;
    std::uint32_t target = 0;
    // The lanes that are waiting elsewhere may still need what the result's register held.
    bool must_preserve = false;
  };

  Program program_;
  std::vector<Bound> code_;
  std::vector<std::size_t> offsets_;  // Of each register that is used, in a frame.
  std::size_t frame_bytes_ = 0;
};

}  // namespace ulpscope::ptx
