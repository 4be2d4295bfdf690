#pragma once

#include <algorithm>

#include "src/commands/audit/routine/sides.h"

namespace ulpscope::audit {

/// An input or output, which each version may have as one of its quantities.
struct Slot {
  std::vector<const routine::Quantity*> quantities;  // By version; null where it has none.
  const routine::Quantity* own;                      // That of the last version which has one.
  const routine::Holder* holder;                     // Of that one.
  std::size_t fixed_length = 0;                      // In numbers; 0 if all are behind pointers.

  /// The slots that hold the bounds of one dimension.
  struct Bounds {
    std::optional<std::size_t> lower;
    std::size_t upper;
  };
  std::vector<Bounds> bounds{};  // Of an array that comes with them.
  std::optional<std::size_t>
      bounded{};  // The slot of the array, if every version has this as a bound.

  bool is_presence() const { return own->role == routine::Quantity::Role::presence; }
  bool is_text() const { return own->role == routine::Quantity::Role::text; }
  const std::string& name() const { return own->name; }
  bool is_paired() const { return std::ranges::count(quantities, nullptr) == 0; }
  bool is_whole_number() const { return fixed_length == 1 && own->format_of(0).is_integer(); }
  /// Whether any version calls it so.
  bool is_named(const std::string& wanted) const;
  /// Of the versions' formats for that number, the one with the fewest digits.
  const Format& narrowest(std::size_t index) const;
};

/// Pairs the quantities by `pairs`, each MINE=THEIRS, and else by their names. Throws `Error` for a
/// pair that cannot be.
std::vector<Slot> slots_of(const Sides& sides, const std::vector<std::string>& pairs);

/// How many of the slot's `length` numbers every version has.
std::size_t common_length(const Slot& slot, std::size_t length);

/// The place of `quantity`, which is one of that reading's.
inline std::size_t number_in(const routine::Reading& reading, const routine::Quantity& quantity) {
  return &quantity - reading.interface.quantities.data();
}

/// One number of a slot.
struct Entry {
  std::size_t slot;
  std::size_t index;

  friend auto operator<=>(const Entry&, const Entry&) = default;
};

}  // namespace ulpscope::audit
