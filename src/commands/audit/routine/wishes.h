#pragma once

#include "src/commands/audit/routine/slots.h"
#include "src/output/dimensions.h"

// What the user has said about a routine's launch and inputs.
namespace ulpscope::audit {

inline constexpr std::size_t most_slot_numbers = 1 << 24;

/// A slot's numbers, whatever their formats: each is an integer in two's complement, or the bits of
/// a binary64 value.
using SlotValues = std::vector<std::uint64_t>;

std::uint64_t slot_word(const Format& format, const Real& value);
Real slot_value(const Format& format, std::uint64_t word);

/// The quantity's numbers in the bytes of its holder.
SlotValues values_in(const routine::Quantity& quantity, std::string_view contents);

/// One launch's inputs, from --at or --inputs. A slot that it says nothing of has no values.
using GivenLaunch = std::vector<SlotValues>;

struct SlotWishes {
  std::vector<std::optional<Interval>> ranges;  // For each field of `Slot::own`.
  bool is_named = false;                        // By --range, --at or --inputs.
  /// The elements that --length gives: a sum of products of numbers and slots' names.
  std::vector<std::vector<std::string>> length;
  std::string text;  // Of a Fortran character variable.

  const std::optional<Interval>& range_of(std::size_t index) const {
    return ranges[index % ranges.size()];
  }
  bool is_fixed() const;
};

struct Wishes {
  /// Throws `Error` for anything that does not fit the slots.
  Wishes(const FunctionRequest& request, const Sides& sides, const std::vector<Slot>& all);

  std::optional<Dimensions> grid;
  std::optional<Dimensions> block;
  std::optional<std::size_t> shared_bytes;
  std::vector<SlotWishes> slots;
  std::vector<GivenLaunch> given;
  bool is_traced = false;  // What is given was saved by trace.
};

}  // namespace ulpscope::audit
