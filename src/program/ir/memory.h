#pragma once

#include <cstring>
#include <limits>

#include "src/program/ir/numbers.h"

namespace ulpscope::ir {

/// What is known of a byte: the number whose encoding begins there, or one of these.
namespace mark {
inline constexpr Number computed = std::numeric_limits<Number>::max();
inline constexpr Number constant = computed - 1;
inline constexpr Number uninitialised = computed - 2;
inline constexpr Number from_bits = computed - 3;

constexpr bool is_number(Number marked) { return marked < from_bits; }
}  // namespace mark

/// Frames, variables and the heap. Marks are copied along with the bytes, so a number keeps its
/// identity through memcpy, unions and the casts of a calling convention.
class Memory {
 public:
  struct Level {
    std::size_t bytes;
    std::size_t allocations;
  };

  /// Returns the place of the bytes, which no pointer can reach. Throws if there are too many.
  std::size_t reserve(std::uint64_t size, Number marked);
  /// Returns a pointer.
  std::uint64_t allocate(std::uint64_t size, Number marked);

  Level level() const { return {bytes_.size(), allocations_.size()}; }
  /// Keeps what there is now from being released.
  void pin() { pinned_ = level(); }
  void release_to(Level earlier);

  /// The place of `size` bytes at `pointer`; empty unless they lie within one allocation.
  std::optional<std::size_t> locate(std::uint64_t pointer, std::uint64_t size) const;

  Bits read(std::size_t place, std::size_t size) const {
    Bits value = 0;
    std::memcpy(&value, bytes_.data() + place, std::min(size, sizeof value));
    return value;
  }
  Number mark_at(std::size_t place) const { return marks_[place]; }

  void write(std::size_t place, std::size_t size, Bits value, Number marked);
  void write(std::size_t place, std::span<const std::uint8_t> bytes);
  void fill(std::size_t place, std::size_t size, std::uint8_t byte);
  void copy(std::size_t to, std::size_t from, std::size_t size) {
    std::memmove(bytes_.data() + to, bytes_.data() + from, size);
    std::memmove(marks_.data() + to, marks_.data() + from, size * sizeof(Number));
  }

 private:
  struct Allocation {
    std::size_t place;
    std::size_t size;
  };

  std::vector<std::uint8_t> bytes_;
  std::vector<Number> marks_;
  std::vector<Allocation> allocations_{{0, 0}};
  Level pinned_{};
};

}  // namespace ulpscope::ir
