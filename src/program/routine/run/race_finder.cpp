#include "src/program/routine/run/race_finder.h"

#include <algorithm>

namespace ulpscope::routine {

RaceFinder::RaceFinder(const ptx::Program& program, std::size_t views, std::uint32_t block_threads)
    : program_(program),
      swaps_(ptx::swaps_atomically(program)),
      block_threads_(block_threads),
      pages_(views),
      lane_times_((block_threads + 31) / 32 * 32) {}

void RaceFinder::begin_block(std::uint64_t block) {
  first_thread_ = static_cast<std::uint32_t>(block * block_threads_);
  atomic_time_ = 0;
  synchronise_block();
}

void RaceFinder::synchronise_warp(std::size_t warp, std::uint32_t lanes) {
  ++time_;
  if (lanes == ~0U) {
    warp_times_.at(warp) = time_;
    return;
  }
  for (std::uint32_t left = lanes; left != 0; left &= left - 1) {
    for (std::uint32_t others = lanes; others != 0; others &= others - 1) {
      lane_times_[warp * 32 + std::countr_zero(left)][std::countr_zero(others)] = time_;
    }
  }
}

void RaceFinder::fence() {
  fence_times_.resize(
      std::max<std::size_t>(fence_times_.size(), first_thread_ / block_threads_ + 1));
  fence_times_[first_thread_ / block_threads_] = ++time_;
}

RaceFinder::Cell& RaceFinder::cell_at(std::size_t view, std::size_t unit) {
  auto& pages = pages_[view];
  pages.resize(std::max(pages.size(), unit / page_cells + 1));
  auto& page = pages[unit / page_cells];
  if (!page) {
    page = std::make_unique<std::array<Cell, page_cells>>();
  }
  return (*page)[unit % page_cells];
}

bool RaceFinder::is_ordered(const Visit& earlier, const Visit& now, bool is_shared) const {
  if (earlier.thread == nobody || earlier.thread == now.thread) {
    return true;
  }
  const std::uint32_t theirs = earlier.thread - first_thread_;
  const std::uint32_t ours = now.thread - first_thread_;
  if (theirs >= block_threads_ ? is_shared : earlier.time < barrier_time_) {
    return true;
  }
  if (theirs / 32 == ours / 32 && theirs < block_threads_ &&
      earlier.time < std::max(warp_times_[ours / 32], lane_times_[ours][theirs % 32])) {
    return true;
  }
  if (fence_times_.empty()) {
    return false;
  }
  const std::size_t block = earlier.thread / block_threads_;
  return block < fence_times_.size() && earlier.time < fence_times_[block] &&
         earlier.time < atomic_time_;
}

bool RaceFinder::conflicts(const Visit& earlier, const Visit& now, bool is_shared) const {
  if (is_ordered(earlier, now, is_shared)) {
    return false;
  }
  // A loop of compare-and-swap begins with a plain read, whose value is only a first guess.
  const auto is_safe = [&](const Visit& one) {
    const ptx::Step& step = program_.steps[one.step];
    return step.atomicity != ptx::Atomicity::none || (swaps_ && step.out != ptx::no_register);
  };
  return !is_safe(earlier) || !is_safe(now);
}

std::optional<RaceFinder::Visit> RaceFinder::visit(std::size_t view, bool is_shared,
                                                   std::size_t unit, std::uint32_t thread,
                                                   std::uint32_t step, std::uint32_t value) {
  const ptx::Step& access = program_.steps[step];
  const Visit now{thread, time_, step};
  atomic_time_ = access.atomicity != ptx::Atomicity::none ? time_ : atomic_time_;
  Cell& cell = cell_at(view, unit);
  return access.out != ptx::no_register ? read(cell, now, is_shared)
                                        : write(cell, now, is_shared, value);
}

std::optional<RaceFinder::Visit> RaceFinder::rival_among(std::span<const Visit> earlier,
                                                         const Visit& now, bool is_shared) const {
  const auto found = std::ranges::find_if(
      earlier, [&](const Visit& one) { return conflicts(one, now, is_shared); });
  return found == earlier.end() ? std::nullopt : std::optional(*found);
}

void RaceFinder::remember(Visits& visits, const Visit& now, bool is_shared) const {
  if (is_ordered(visits[0], now, is_shared)) {
    visits[0] = now;
  } else if (visits[0].thread / 32 != now.thread / 32 || is_ordered(visits[1], now, is_shared)) {
    visits[1] = now;
  }
}

std::optional<RaceFinder::Visit> RaceFinder::read(Cell& cell, const Visit& now,
                                                  bool is_shared) const {
  // Of several equal writes, one that comes before the read is enough.
  const auto is_before = [&](const Visit& one) {
    return one.thread - first_thread_ < block_threads_ && is_ordered(one, now, is_shared);
  };
  const bool is_atomic = program_.steps[now.step].atomicity != ptx::Atomicity::none;
  if (conflicts(cell.write, now, is_shared) &&
      (is_atomic || !cell.equal_writes || std::ranges::none_of(*cell.equal_writes, is_before))) {
    return cell.write;
  }
  if (!is_atomic) {
    remember(cell.reads, now, is_shared);
  }
  return rival_among(cell.atomic_writes, now, is_shared);
}

std::optional<RaceFinder::Visit> RaceFinder::write(Cell& cell, const Visit& now, bool is_shared,
                                                   std::uint32_t value) const {
  const bool is_atomic = program_.steps[now.step].atomicity != ptx::Atomicity::none;
  const bool is_equal = value == cell.value && !is_atomic;
  if (const auto rival = rival_among(cell.atomic_writes, now, is_shared)) {
    return rival;
  }
  if (conflicts(cell.write, now, is_shared)) {
    if (!is_equal) {
      return cell.write;
    }
    if (!cell.equal_writes || cell.equal_writes->back().thread - first_thread_ >= block_threads_) {
      cell.equal_writes = std::make_unique<std::vector<Visit>>();
    }
    cell.equal_writes->push_back(now);
    return std::nullopt;
  }
  auto rival = rival_among(cell.reads, now, is_shared);
  rival = rival || !cell.equal_writes || is_equal ? rival
                                                  : rival_among(*cell.equal_writes, now, is_shared);
  cell.equal_writes.reset();
  if (is_atomic) {
    remember(cell.atomic_writes, now, is_shared);
  } else {
    cell.write = now;
    cell.value = value;
  }
  return rival;
}

}  // namespace ulpscope::routine
