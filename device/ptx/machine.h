#pragma once

#include <span>

#include "device/model/tensor_core.h"
#include "device/ptx/observer.h"

namespace ulpscope::ptx {

/// How one launch is watched and limited.
struct Supervision {
  Observer* observer = nullptr;
  std::span<const std::uint64_t> blocks{};  // By rank. If there are any, only these run.
  std::uint64_t most_work = ~std::uint64_t{0};
};

/// A launch needed more work than its supervision allowed.
class TooMuchWork : public Error {
 public:
  TooMuchWork() : Error("the code under test runs for too long") {}
};

/// Runs a program's launches. Several callers may share one.
class Machine {
 public:
  /// Throws `Error` if the program needs tensor cores that are not modelled.
  explicit Machine(Program program);

  const Program& program() const { return program_; }

  /// Whether ptxas has a choice that can make a thread's result uncertain.
  bool has_doubts() const;

  /// The blocks run one after another. If the launch has cases, only that many threads start.
  /// Throws `ThreadFault`, `TooMuchWork`, and `NoAnswer` after the launch's limit of time.
  LaunchResult run(const Launch& launch, const Supervision& supervision = {}) const;

  bool uses(Register value) const { return slots_[value] < frame_words_; }

  /// The bytes that a 32-bit register takes among an observer's.
  std::size_t word_bytes(std::size_t register_bytes) const {
    return register_bytes / (frame_words_ + 2);
  }
  /// Where in an observer's registers the value lies, if any step uses it.
  std::optional<std::size_t> offset_of(Register value, std::size_t register_bytes) const;

 private:
  class Run;

  enum class Action : std::uint8_t {
    compute,
    load,
    store,
    branch,
    trap,
    doubt,
    call,
    dot,
    unordered,
    nothing,
    serial_begin,
    serial_end,
    barrier,
    warp_sync,
    warp_shuffle,
    warp_ballot,
    warp_active,
  };

  struct Bound {
    Action action;
    std::size_t step;
    const Instruction* instruction = nullptr;
    const TensorCore* core = nullptr;
    std::uint32_t target = 0;
    // The lanes that are waiting elsewhere may still need what the result's register held.
    bool must_preserve = false;
  };

  void lay_out_registers();

  Program program_;
  std::vector<Bound> code_;
  // Both count words of 32 bits a lane. Room for one more wide register follows the others.
  std::vector<std::size_t> slots_;
  std::size_t frame_words_ = 0;
  bool has_cooperation_ = false;
};

}  // namespace ulpscope::ptx
