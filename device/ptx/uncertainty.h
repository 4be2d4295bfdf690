#pragma once

#include <unordered_map>

#include "device/ptx/memory.h"

namespace ulpscope::ptx {

/// Follows what the model cannot predict from thread to thread. Once a thread has met something
/// uncertain, so is all that it stores and passes on.
class Uncertainty {
 public:
  explicit Uncertainty(const Memory& memory) : memory_(memory), bytes_(memory.views().size()) {}

  /// Whether anything has been uncertain so far. Until then, only atomic stores need be told.
  bool has_begun() const { return has_begun_; }

  void begin_block(std::uint64_t block);
  void pass_barrier() { ++barriers_; }

  void mark_lane(std::size_t lane) { lanes_[lane] = has_begun_ = true; }
  bool has_lane(std::size_t lane) const { return lanes_[lane]; }

  /// Comes before a load or a store.
  void follow(const LaneOperands& operands, const ActiveLanes& lanes);

  /// For each byte of each argument, or nothing if all are certain.
  std::vector<std::vector<std::uint8_t>> of_arguments(std::size_t count) const;

 private:
  /// The atomic operations on one address whose order is open.
  struct Contest {
    std::uint64_t block;
    std::uint64_t barriers;
    std::size_t lane;
    bool has_rivals = false;
    // Of the terms of a sum, with what was there before.
    int terms = 0;
    double magnitude = 0;
    int finest_bit = 1 << 20;
  };

  bool depends_on_order(const LaneOperands& operands, std::size_t lane, Memory::Place place);

  const Memory& memory_;
  bool has_begun_ = false;
  std::array<bool, max_lanes> lanes_{};
  std::vector<std::vector<std::uint8_t>> bytes_;  // By view; empty until one is uncertain.
  std::unordered_map<const std::byte*, Contest> contests_;
  std::uint64_t block_ = 0;
  std::uint64_t barriers_ = 0;
};

}  // namespace ulpscope::ptx
