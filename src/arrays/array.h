#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reference/bit_array.h"

namespace ulpscope {

// Result files hold these, though no operation is tested in them.
inline constexpr Format i16{"i16", 0, 15, Encoding::signed_integer};
inline constexpr Format u16{"u16", 0, 16, Encoding::unsigned_integer};

using Shape = std::vector<std::uint64_t>;

/// Throws if there are more than 2^56 elements, so that sizes in bytes cannot overflow.
std::uint64_t element_count(const Shape& shape);

/// Such as "2x3", or "scalar".
std::string shape_text(const Shape& shape);

/// Copies `count` values from the `first`, in stored order and packed as in a `BitArray`.
/// Any thread may call it.
using Reader = std::function<void(std::uint64_t first, std::size_t count, std::byte* into)>;

/// How finely the numbers of a text were printed.
struct Printing {
  static constexpr int exact = 1000;  // The digits of a hex float.

  int digits = 0;                   // The most significant digits of any number.
  int last_place = INT_MAX;         // The lowest power of ten that any number shows.
  bool has_long_integers = false;   // Whole numbers that binary64 may have rounded.
  bool exceeds_binary64 = false;    // Some number is not how a binary64 value prints.
  std::uint64_t excess_digest = 0;  // Of the numbers with more digits than binary128 has.

  void merge(const Printing& other);
};

/// Both count from 1. The column is a field in a table, and a byte in a log.
struct Place {
  std::uint64_t line = 0;
  std::uint64_t column = 0;
};

/// One variable of a file. It holds no values, only the way to them.
struct Array {
  std::string name;
  const Format* format = nullptr;  // Null if the type is not one that we read.
  Shape shape{};
  bool column_major = false;
  bool is_complex = false;         // Each element is two values, the real part first.
  bool holds_strings = false;      // Each value is the hash of a string.
  bool has_shape = true;           // If not, `shape` is only the count.
  bool has_scale = true;           // Not so the numbers among a log's words, which are unrelated.
  double fill_value = 0x1.ep122;   // Marks a gap, and sets no scale. This one is NetCDF's default.
  std::function<Reader()> open{};  // May unpack into a temporary file, which the reader owns.
  std::optional<Printing> printing{};
  std::function<Place(std::uint64_t)> place_of{};  // Of a value of text.
  std::string defect{};     // What could not be read, with the file and the place. It reads as NaN.
  std::string time_unit{};  // Of numpy's dates and durations, such as "ms".
  /// Whether a value of text is written as a whole number, and in a table all of its column is.
  std::function<bool(std::uint64_t)> is_count{};
  // Of values that are left packed: the most that a stored 1 may stand for, and whether a stored 0
  // stands for another number.
  double scale_factor = 1;
  bool has_offset = false;

  std::uint64_t parts() const { return is_complex ? 2 : 1; }
  std::uint64_t values() const { return element_count(shape) * parts(); }

  /// The element that holds the value at a stored position.
  Shape index_of(std::uint64_t position) const;
};

/// All of an array's values, row by row and rounded to `format`. Throws for a defect, for strings
/// and complex numbers, and for more than `limit` values.
BitArray load(const Array& array, const Format& format, std::uint64_t limit = 1 << 26);

}  // namespace ulpscope
