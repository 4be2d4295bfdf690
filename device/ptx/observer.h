#pragma once

#include "device/ptx/memory.h"

namespace ulpscope::ptx {

/// Follows a launch on the machine, which then runs one block at a time. A lane's number is its
/// thread's rank in the block.
class Observer {
 public:
  virtual ~Observer() = default;

  /// All operands point into `registers`.
  virtual void begin_launch(const Memory& memory, std::span<const std::byte> registers) = 0;
  virtual void begin_block(std::uint64_t block) = 0;

  /// Returns true if it has carried out the step itself, as it must for a call.
  virtual bool before(const LaneOperands& operands, const ActiveLanes& lanes) = 0;
  virtual void after(const LaneOperands& /*operands*/, const ActiveLanes& /*lanes*/) {}

  /// Comes before `after` for a shuffle. A source is negative where that lane takes no part.
  virtual void shuffle(const LaneOperands& /*operands*/, const ActiveLanes& /*lanes*/,
                       std::span<const int> /*sources*/) {}

  /// Comes first if the threads of a block wait at more than one barrier. The lane is at `step`.
  virtual void meet_apart(const Step& /*step*/, std::size_t /*lane*/) {}
  virtual void synchronise_block() {}
  virtual void synchronise_warp(std::size_t /*warp*/, std::uint32_t /*lanes*/) {}
  virtual void end_launch() {}
};

}  // namespace ulpscope::ptx
