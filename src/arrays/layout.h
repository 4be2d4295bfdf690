#pragma once

#include <algorithm>

#include "src/arrays/storage.h"

// Arrays made by rearranging others, in bounded memory.
namespace ulpscope {

/// The same elements stored in the order asked for. If that takes moving them, opening the array
/// writes a temporary file.
Array in_order(const Array& array, bool column_major);

/// The elements of `shape`, which lie `strides` elements apart along each axis from the start of
/// `region`, copied row by row into a temporary file. There must be an axis.
Region gathered(const Region& region, const Shape& shape, const Shape& strides,
                std::size_t element_bytes);

/// A matrix of columns that have one length and format.
Array side_by_side(const std::vector<Array>& columns);

/// One run of values, from arrays that have one format.
Array end_to_end(const std::vector<Array>& pieces);

/// Of pieces that begin at `starts`, followed by their end, the one that holds `position`.
inline std::size_t piece_at(const std::vector<std::uint64_t>& starts, std::uint64_t position) {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts, position) - starts.begin()) - 1;
}

/// Splits a range among such pieces. `visit` gets the piece, the place in it, the place in the
/// range, and the length.
template <class Visit>
void for_each_stretch(const std::vector<std::uint64_t>& starts, std::uint64_t first,
                      std::size_t count, const Visit& visit) {
  for (std::size_t done = 0; done < count;) {
    const auto piece = piece_at(starts, first + done);
    const auto length = std::min<std::uint64_t>(count - done, starts[piece + 1] - first - done);
    visit(piece, first + done - starts[piece], done, length);
    done += length;
  }
}

/// A rectangular part of a row-major array.
struct Box {
  Shape start;
  Shape extent;
};

/// Cuts `shape`, which has elements, into boxes of at most `tile`.
void for_each_box(const Shape& shape, const Shape& tile,
                  const std::function<void(const Box&)>& visit);

/// Writes the row-major `elements` of `box` to their places in a file that holds all of `shape`.
void write_box(Storage& file, const Shape& shape, const Box& box, std::size_t element_bytes,
               const std::byte* elements);

}  // namespace ulpscope
