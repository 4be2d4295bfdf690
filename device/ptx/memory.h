#pragma once

#include <span>

#include "device/ptx/binding.h"
#include "device/ptx/instructions.h"

namespace ulpscope::ptx {

inline constexpr std::size_t max_lanes = 1024;
inline constexpr std::size_t warp_lanes = 32;

/// The lanes that run a step.
struct ActiveLanes {
  LaneRange range;
  const std::uint8_t* mask = nullptr;  // For each lane; null if all in the range take part.

  bool has(std::size_t lane) const { return mask == nullptr || mask[lane] != 0; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t lane = range.first; lane < range.end; ++lane) {
      if (has(lane)) {
        visit(lane);
      }
    }
  }
};

/// One object as the threads see it.
struct MemoryView {
  std::byte* start = nullptr;
  std::size_t bytes = 0;
  std::size_t lane_stride = 0;  // Not zero if each thread has its own.
  bool is_writable = false;
  Space space = Space::global;
  const MemoryObject* object = nullptr;  // Null for an array of the launch.
  std::optional<std::size_t> argument{};
};

/// A thread stopped the launch, as it would on a GPU or by leaving its memory.
class ThreadFault : public Error {
 public:
  enum class Kind : std::uint8_t {
    outside,
    misaligned,
    read_only,
    trap,
    beyond_model,
    waits_in_vain
  };

  struct Facts {
    Kind kind;
    SourceLine line;
    std::size_t lane;
    std::uint64_t block = 0;
    // Of an access. There is no view if the address is far from every object.
    bool is_write = false;
    std::optional<MemoryView> view{};
    std::int64_t offset = 0;
    std::size_t bytes = 0;
    std::uint64_t trap_number = 0;
  };

  explicit ThreadFault(const Facts& what);

  Facts facts;
};

/// What the threads can reach. Every access is checked, and a bad one throws `ThreadFault`.
class Memory {
 public:
  struct Place {
    std::size_t view;
    std::size_t offset;
  };

  Memory(const Program& program, const Binding& binding, std::size_t shared_bytes,
         std::size_t lanes);

  const std::vector<MemoryView>& views() const { return views_; }

  /// Where a load or a store of that lane goes.
  Place place_of(const LaneOperands& operands, std::size_t lane) const;

  void load(const LaneOperands& operands, const ActiveLanes& lanes) const;
  void store(const LaneOperands& operands, const ActiveLanes& lanes) const;

 private:
  template <class Value, class Access>
  void for_each_place(const LaneOperands& operands, const ActiveLanes& lanes,
                      const Access& access) const;
  /// The bytes that the lanes cover, if they lie there as in a register. Otherwise null.
  std::byte* one_stretch(const LaneOperands& operands, const ActiveLanes& lanes) const;

  std::vector<MemoryView> views_;  // The shared ones first.
  std::size_t shared_count_;
  std::vector<std::vector<std::byte>> shared_;
  std::vector<std::byte> local_;
};

}  // namespace ulpscope::ptx
