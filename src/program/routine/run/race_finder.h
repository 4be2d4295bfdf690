#pragma once

#include <array>
#include <memory>
#include <optional>

#include "device/ptx/memory.h"

namespace ulpscope::routine {

/// Remembers the last accesses of each address, and what has put threads in order since: a barrier,
/// a warp's exchange, or a fence that is followed by an atomic operation.
class RaceFinder {
 public:
  struct Visit {
    std::uint32_t thread = nobody;
    std::uint32_t time = 0;
    std::uint32_t step = 0;
  };

  RaceFinder(const ptx::Program& program, std::size_t views, std::uint32_t block_threads);

  void begin_block(std::uint64_t block);
  void synchronise_block() { barrier_time_ = ++time_; }
  void synchronise_warp(std::size_t warp, std::uint32_t lanes);
  void fence();

  /// Returns an earlier access of that unit of memory which races with this one. `value` is what a
  /// write puts there.
  std::optional<Visit> visit(std::size_t view, bool is_shared, std::size_t unit,
                             std::uint32_t thread, std::uint32_t step, std::uint32_t value);

 private:
  static constexpr std::uint32_t nobody = ~std::uint32_t{0};
  static constexpr std::size_t page_cells = 512;

  /// Of accesses that do not race with each other, two are enough if they are as far apart as any.
  using Visits = std::array<Visit, 2>;

  struct Cell {
    Visit write;  // The last plain one.
    Visits reads;
    Visits atomic_writes;
    std::uint32_t value = 0;
    std::unique_ptr<std::vector<Visit>>
        equal_writes;  // This block's, of the same value as `write`.
  };

  std::optional<Visit> read(Cell& cell, const Visit& now, bool is_shared) const;
  std::optional<Visit> write(Cell& cell, const Visit& now, bool is_shared,
                             std::uint32_t value) const;
  std::optional<Visit> rival_among(std::span<const Visit> earlier, const Visit& now,
                                   bool is_shared) const;
  void remember(Visits& visits, const Visit& now, bool is_shared) const;
  Cell& cell_at(std::size_t view, std::size_t unit);
  bool is_ordered(const Visit& earlier, const Visit& now, bool is_shared) const;
  bool conflicts(const Visit& earlier, const Visit& now, bool is_shared) const;

  const ptx::Program& program_;
  const bool swaps_;
  const std::uint32_t block_threads_;
  std::vector<std::vector<std::unique_ptr<std::array<Cell, page_cells>>>> pages_;
  std::uint32_t first_thread_ = 0;
  std::uint32_t time_ = 1;
  std::uint32_t barrier_time_ = 0;
  std::uint32_t atomic_time_ = 0;  // Of this block's last atomic operation.
  std::array<std::uint32_t, 32> warp_times_{};
  std::vector<std::array<std::uint32_t, 32>> lane_times_;  // For parts of warps, by lane.
  std::vector<std::uint32_t> fence_times_;                 // By block.
};

}  // namespace ulpscope::routine
