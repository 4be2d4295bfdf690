#pragma once

#include "device/ptx/memory.h"

namespace ulpscope::ptx {

/// Knows where each lane is in the code, and which run next. Lanes that branch apart wait at their
/// targets while those that are furthest behind go on, so they meet again wherever their paths do.
/// Lanes that must wait for others are parked, and the rest then pass them.
class LaneScheduler {
 public:
  /// `end` is the place after the last step.
  explicit LaneScheduler(std::uint32_t end) : end_(end) {}

  /// These return the place at which the active lanes go on. It is the end if none can.
  std::uint32_t start(std::size_t lanes);
  /// Leaves the active lanes at `place`, and takes up those that are furthest behind.
  std::uint32_t schedule(std::uint32_t place);
  std::uint32_t branch(const std::byte* condition, std::uint32_t target, std::uint32_t next);

  /// From this place on, other lanes are waiting for their turn.
  std::uint32_t next_waiting() const { return next_waiting_; }

  const ActiveLanes& active() const { return active_; }
  std::size_t active_count() const { return active_count_; }
  bool are_all_active() const { return active_count_ == live_count_; }

  std::size_t lanes() const { return lanes_; }
  bool is_active(std::size_t lane) const { return mask_[lane] != 0; }
  bool is_live(std::size_t lane) const { return is_active(lane) || places_[lane] != end_; }
  bool is_parked(std::size_t lane) const { return parked_[lane] != 0; }
  /// Of a lane that is not active.
  std::uint32_t place_of(std::size_t lane) const { return places_[lane]; }

  /// After these, `schedule` must be called.
  void park(std::size_t lane, std::uint32_t place);
  void resume(std::size_t lane, std::uint32_t place);

 private:
  const std::uint32_t end_;
  std::size_t lanes_ = 0;
  std::array<std::uint8_t, max_lanes> mask_{};
  std::array<std::uint8_t, max_lanes> parked_{};
  std::array<std::uint32_t, max_lanes> places_{};
  ActiveLanes active_;
  std::size_t active_count_ = 0;
  std::size_t live_count_ = 0;
  std::uint32_t next_waiting_ = 0;
};

}  // namespace ulpscope::ptx
