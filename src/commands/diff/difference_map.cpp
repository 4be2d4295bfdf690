#include "src/commands/diff/difference_map.h"

#include <algorithm>

namespace ulpscope::diff {
namespace {

std::vector<std::uint64_t> edges_of(std::uint64_t length, std::uint64_t most_cells,
                                    std::uint64_t unit = 1) {
  const auto cells = std::clamp<std::uint64_t>(most_cells, 1, length);
  std::vector<std::uint64_t> edges;
  for (std::uint64_t cell = 0; cell <= cells; ++cell) {
    edges.push_back(static_cast<std::uint64_t>(Bits{cell} * length / cells) * unit);
  }
  return edges;
}

}  // namespace

DiffMap empty_map(const Array& array) {
  DiffMap map;
  for (std::size_t step = 0; step < array.shape.size(); ++step) {
    const auto axis = array.column_major ? array.shape.size() - 1 - step : step;
    if (array.shape[axis] > 1) {
      map.row_axes.push_back(static_cast<int>(axis));
    }
  }
  std::uint64_t width = 1;
  if (!map.row_axes.empty()) {
    map.column_axes = {map.row_axes.back()};
    map.row_axes.pop_back();
    width = array.shape[static_cast<std::size_t>(map.column_axes.front())];
  }
  const auto height = element_count(array.shape) / width;
  // In a large array, narrow cells would cost more than the comparison.
  const std::uint64_t affordable = array.values() > (1 << 22) ? width / 512 : width;
  map.row_edges = edges_of(height, 32);
  map.column_edges =
      edges_of(width, std::min<std::uint64_t>(affordable, height == 1 ? 256 : 32), array.parts());
  return map;
}

DiffMap as_shown(DiffMap map, const Array& array) {
  for (auto& edge : map.column_edges) {
    edge /= array.parts();
  }
  if (!array.column_major || map.row_axes.empty()) {
    return map;
  }
  DiffMap turned{map.column_axes, map.row_axes, map.column_edges, map.row_edges, {}, {}};
  const auto width = map.column_edges.size() - 1;
  for (std::size_t column = 0; column < width; ++column) {
    for (auto cell = column; cell < map.differing.size(); cell += width) {
      turned.differing.push_back(map.differing[cell]);
      turned.ulp_bits.push_back(map.ulp_bits[cell]);
    }
  }
  return turned;
}

}  // namespace ulpscope::diff
