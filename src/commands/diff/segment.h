#pragma once

#include <span>

#include "src/commands/diff/measure.h"

// The vectorised loops, each over one segment of two arrays. They measure the plain pairs: both
// finite, and neither zero unless they are identical. The others are left to `Difference`.
namespace ulpscope::diff {

inline constexpr std::size_t segment_values = 4096;

struct SegmentTotals {
  Bits distance = 0;  // This and the next three are maxima.
  double abs = 0;
  double rel = 0;
  double scale = 0;
  std::uint64_t failing = 0;    // Counted only where a tolerance is given.
  bool has_unmeasured = false;  // Some pairs differ and were not measured.
};

class SegmentComparer {
 public:
  /// Values with the magnitude of `fill` do not count toward the scale.
  SegmentComparer(const Format& format, const Limits& limits, Bits fill);

  /// Sets each of `levels` to the bit length of a plain pair's distance, and the others to 0.
  /// Integers and formats wider than binary64 have no plain pairs, and `scale` is left 0.
  SegmentTotals measure(const std::byte* a, const std::byte* b, std::size_t count,
                        std::uint8_t* levels) const;

  /// The largest finite magnitude, for a segment that is the same on both sides.
  double scale_of(const std::byte* values, std::size_t count) const;

  bool is_vectorised() const { return !format_.is_integer() && format_.width <= 64; }

 private:
  const Format& format_;
  Limits limits_;
  Bits fill_;
  std::span<const std::uint32_t> as_binary32_;  // Of each encoding, in a format of up to 16 bits.
};

/// The binary32 encoding of every value of a format of up to 16 bits.
std::span<const std::uint32_t> all_as_binary32(const Format& format);

/// Adds to `histogram` how many of `levels` are 1, 2, ... `highest`.
void count_levels(const std::uint8_t* levels, std::size_t count, int highest,
                  std::uint64_t* histogram);

/// Adds a segment's `levels`, which start at `position`, to the cells of a map.
void add_to_map(const std::uint8_t* levels, std::size_t count, std::uint64_t position,
                DiffMap& map);

}  // namespace ulpscope::diff
