#pragma once

#include <span>

#include "src/commands/diff/measure.h"

// The vectorised loops, each over one segment of two arrays. They measure the plain pairs: both
// finite, and neither zero unless they are identical. The others are left to `Difference`.
namespace ulpscope::diff {

inline constexpr std::size_t segment_values = 4096;

struct SegmentTotals {
  Bits distance = 0;  // The largest, as are the next three.
  double abs = 0;
  double rel = 0;
  double scale = 0;
  std::uint64_t failing = 0;  // Counted only where a tolerance is given.
  bool left = false;          // Some pairs differ and were not measured.
};

class SegmentMeter {
 public:
  /// Magnitudes equal to that of `fill` set no scale.
  SegmentMeter(const Format& format, const Gate& gate, Bits fill);

  /// Sets each of `levels` to the bit length of a plain pair's distance, and the others to 0.
  /// Integers and formats wider than binary64 have no plain pairs, and `scale` is left 0.
  SegmentTotals measure(const std::byte* a, const std::byte* b, std::size_t count,
                        std::uint8_t* levels) const;

  /// For a segment that is the same on both sides.
  double scale_of(const std::byte* values, std::size_t count) const;

  bool has_fast_way() const { return !format_.is_integer() && format_.width <= 64; }

 private:
  const Format& format_;
  Gate gate_;
  Bits fill_;
  std::span<const std::uint32_t> as_binary32_;  // Of each encoding, in a format of up to 16 bits.
};

/// Adds to `histogram` how many of `levels` are 1, 2, ... `highest`.
void count_levels(const std::uint8_t* levels, std::size_t count, int highest,
                  std::uint64_t* histogram);

/// Adds a segment's `levels`, which start at `position`, to the cells of a map.
void add_to_map(const std::uint8_t* levels, std::size_t count, std::uint64_t position,
                DiffMap& map);

}  // namespace ulpscope::diff
