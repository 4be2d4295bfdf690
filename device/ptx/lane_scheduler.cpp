#include "device/ptx/lane_scheduler.h"

#include <algorithm>

#include "device/ptx/lanes.h"

namespace ulpscope::ptx {

std::uint32_t LaneScheduler::start(std::size_t lanes) {
  std::fill(mask_.begin() + lanes, mask_.begin() + std::max(lanes, lanes_), 0);
  std::fill_n(mask_.begin(), lanes, 1);
  std::fill_n(parked_.begin(), lanes, 0);
  lanes_ = active_count_ = live_count_ = lanes;
  active_ = {{0, lanes}};
  next_waiting_ = end_;
  return 0;
}

std::uint32_t LaneScheduler::schedule(std::uint32_t place) {
  const std::size_t lanes = lanes_;
  const auto end = static_cast<std::int32_t>(end_);
  if (place == end_ && are_all_active()) {
    std::fill_n(mask_.begin(), lanes, 0);
    std::fill_n(places_.begin(), lanes, end_);
    active_count_ = live_count_ = 0;
    return end_;
  }
  // Signed, because SSE2 compares only those.
  std::array<std::int32_t, max_lanes> runnable;
  std::int32_t first = end;
  std::int32_t live = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const auto at = static_cast<std::int32_t>(mask_[lane] != 0 ? place : places_[lane]);
    places_[lane] = at;
    live += at != end ? 1 : 0;
    runnable[lane] = parked_[lane] != 0 ? end : at;
    first = std::min(first, runnable[lane]);
  }
  const std::int32_t wanted = first == end ? -1 : first;
  std::int32_t count = 0;
  std::int32_t next = end;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const bool goes = runnable[lane] == wanted;
    mask_[lane] = goes ? 1 : 0;
    count += goes ? 1 : 0;
    next = std::min(next, goes ? end : runnable[lane]);
  }
  active_count_ = count;
  live_count_ = live;
  next_waiting_ = next;
  if (count != 0) {
    const auto* const from = static_cast<const std::uint8_t*>(std::memchr(mask_.data(), 1, lanes));
    const auto* const to = static_cast<const std::uint8_t*>(memrchr(mask_.data(), 1, lanes)) + 1;
    active_ = {{static_cast<std::size_t>(from - mask_.data()),
                static_cast<std::size_t>(to - mask_.data())},
               to - from == count ? nullptr : mask_.data()};
  }
  return first;
}

std::uint32_t LaneScheduler::branch(const std::byte* condition, std::uint32_t target,
                                    std::uint32_t next) {
  const auto [first, end] = active_.range;
  std::uint32_t taken = 0;
  if (active_.mask == nullptr) {
    for (std::size_t lane = first; lane < end; ++lane) {
      taken += lane_of<bool>(condition, lane) ? 1 : 0;
    }
  } else {
    for (std::size_t lane = first; lane < end; ++lane) {
      taken += (lane_of<bool>(condition, lane) ? 1 : 0) & mask_[lane];
    }
  }
  if (taken == 0 || taken == active_count_) {
    return taken == 0 ? next : target;
  }
#if !defined(__clang__)
#pragma GCC ivdep
#endif
  for (std::size_t lane = first; lane < end; ++lane) {
    const std::uint32_t leaves = (lane_of<bool>(condition, lane) ? 1 : 0) & mask_[lane];
    places_[lane] = leaves != 0 ? target : places_[lane];
    mask_[lane] ^= leaves;
  }
  active_count_ -= taken;
  return schedule(next);
}

void LaneScheduler::park(std::size_t lane, std::uint32_t place) {
  active_count_ -= mask_[lane];
  mask_[lane] = 0;
  parked_[lane] = 1;
  places_[lane] = place;
}

void LaneScheduler::resume(std::size_t lane, std::uint32_t place) {
  parked_[lane] = 0;
  places_[lane] = place;
}

}  // namespace ulpscope::ptx
