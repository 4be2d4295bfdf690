#include "src/arrays/layout.h"

#include <algorithm>
#include <numeric>

#include "support/context.h"

namespace ulpscope {
namespace {

Shape reversed(Shape shape) {
  std::ranges::reverse(shape);
  return shape;
}

/// Steps the first `axes` of `index` on in row-major order. False once they have come round.
bool advance(Shape& index, const Shape& extent, std::size_t axes) {
  while (axes-- > 0) {
    if (++index[axes] < extent[axes]) {
      return true;
    }
    index[axes] = 0;
  }
  return false;
}

/// Gives each stretch of the box that is unbroken in the array: its place there, its place in the
/// box, and its length.
template <class Visit>
void for_each_run(const Shape& shape, const Box& box, const Visit& visit) {
  std::size_t outer = shape.size();
  std::uint64_t length = 1;
  for (bool is_whole = true; outer > 0 && is_whole;) {
    length *= box.extent[--outer];
    is_whole = box.extent[outer] == shape[outer];
  }
  Shape index(shape.size());
  std::uint64_t done = 0;
  do {
    std::uint64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      position = position * shape[axis] + box.start[axis] + index[axis];
    }
    visit(position, done, length);
    done += length;
  } while (advance(index, box.extent, outer));
}

/// A tile that is long at both ends of the shape, so that reads and writes both come in long runs.
Shape tile_for_reversing(const Shape& shape) {
  constexpr std::uint64_t run = 1024;
  Shape tile(shape.size(), 1);
  std::uint64_t room = run;
  for (std::size_t axis = 0; axis < shape.size() && room > 1; room /= tile[axis++]) {
    tile[axis] = std::min(shape[axis], room);
  }
  for (auto axis = shape.size(); axis-- > 0;) {
    tile[axis] = std::min(shape[axis],
                          tile[axis] * std::max<std::uint64_t>(1, run * run / element_count(tile)));
  }
  return tile;
}

template <std::size_t size>
void reverse_axes(const Shape& extent, const std::byte* from, std::byte* into) {
  Shape strides(extent.size(), size);
  for (std::size_t axis = 1; axis < extent.size(); ++axis) {
    strides[axis] = strides[axis - 1] * extent[axis - 1];
  }
  Shape index(extent.size());
  do {
    std::byte* place = into;
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
      place += index[axis] * strides[axis];
    }
    const auto stride = strides.back();
    for (auto left = extent.back(); left > 0; --left, from += size, place += stride) {
      std::memcpy(place, from, size);
    }
  } while (advance(index, extent, extent.size() - 1));
}

Reader with_axes_reversed(const Array& array) {
  const Shape stored = array.column_major ? reversed(array.shape) : array.shape;
  const auto parts = array.parts();
  const auto size = parts * array.format->storage_bytes();
  constexpr std::array by_size{reverse_axes<1>, reverse_axes<2>,  reverse_axes<4>,
                               reverse_axes<8>, reverse_axes<16>, reverse_axes<32>};
  const Shape tile = tile_for_reversing(stored);
  std::vector<std::byte> before(element_count(tile) * size);
  std::vector<std::byte> after(before.size());
  const Reader read = array.open();
  const auto copy = Storage::temporary();
  for_each_box(stored, tile, [&](const Box& box) {
    for_each_run(stored, box,
                 [&](std::uint64_t position, std::uint64_t done, std::uint64_t length) {
                   read(position * parts, length * parts, &before[done * size]);
                 });
    by_size.at(std::countr_zero(size))(box.extent, before.data(), after.data());
    write_box(*copy, reversed(stored), {reversed(box.start), reversed(box.extent)}, size,
              after.data());
  });
  return packed_reader({copy}, {array.format, size});
}

/// The first of `parts`, with the defects and the printing of them all.
Array merged(const std::vector<Array>& parts) {
  Array whole = parts.front();
  whole.name.clear();
  for (const auto& part : parts) {
    whole.defect = whole.defect.empty() ? part.defect : whole.defect;
    if (part.printing) {
      whole.printing->merge(*part.printing);
    }
  }
  return whole;
}

std::vector<Reader> open_all(const std::vector<Array>& arrays) {
  std::vector<Reader> readers;
  for (const auto& array : arrays) {
    readers.push_back(array.open());
  }
  return readers;
}

}  // namespace

void for_each_box(const Shape& shape, const Shape& tile,
                  const std::function<void(const Box&)>& visit) {
  Shape tiles(shape.size());
  std::ranges::transform(shape, tile, tiles.begin(),
                         [](auto whole, auto part) { return (whole + part - 1) / part; });
  Shape index(shape.size());
  Box box{index, index};
  do {
    throw_if_interrupted();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      box.start[axis] = index[axis] * tile[axis];
      box.extent[axis] = std::min(tile[axis], shape[axis] - box.start[axis]);
    }
    visit(box);
  } while (advance(index, tiles, shape.size()));
}

void write_box(Storage& file, const Shape& shape, const Box& box, std::size_t element_bytes,
               const std::byte* elements) {
  for_each_run(shape, box, [&](std::uint64_t position, std::uint64_t done, std::uint64_t length) {
    file.write(position * element_bytes, length * element_bytes, elements + done * element_bytes);
  });
}

Array in_order(const Array& array, bool column_major) {
  Array result = array;
  result.column_major = column_major;
  if (array.column_major == column_major || array.values() == 0 ||
      std::ranges::count_if(array.shape, [](auto extent) { return extent > 1; }) < 2) {
    return result;
  }
  result.open = [array] { return with_axes_reversed(array); };
  const auto stored_at = [array](std::uint64_t position) {
    const Shape stored = array.column_major ? reversed(array.shape) : array.shape;
    std::uint64_t element = position / array.parts();
    std::uint64_t original = 0;
    for (const auto extent : stored) {
      original = original * extent + element % extent;
      element /= extent;
    }
    return original * array.parts() + position % array.parts();
  };
  if (array.place_of) {
    result.place_of = [=](std::uint64_t position) { return array.place_of(stored_at(position)); };
  }
  if (array.is_count) {
    result.is_count = [=](std::uint64_t position) { return array.is_count(stored_at(position)); };
  }
  return result;
}

Region gathered(const Region& region, const Shape& shape, const Shape& strides,
                std::size_t element_bytes) {
  const auto copy = Storage::temporary();
  if (element_count(shape) == 0) {
    return {copy};
  }
  const auto offset_of = [&](const Shape& index) {
    return std::inner_product(index.begin(), index.end(), strides.begin(), std::uint64_t{0});
  };
  const auto span_of = [&](Shape extent) {
    std::ranges::for_each(extent, [](std::uint64_t& length) { --length; });
    return offset_of(extent) + 1;
  };
  // A box is read in one piece, with all that lies between its elements.
  const std::uint64_t most = 8 * mebibyte / element_bytes;
  Shape tile = shape;
  while (span_of(tile) > most || element_count(tile) > most) {
    Shape reach(tile.size());
    std::ranges::transform(tile, strides, reach.begin(), [](auto length, auto stride) {
      return (length - 1) * std::max<std::uint64_t>(stride, 1);
    });
    auto& longest = tile[std::ranges::max_element(reach) - reach.begin()];
    longest = (longest + 1) / 2;
  }
  std::vector<std::byte> span(span_of(tile) * element_bytes);
  std::vector<std::byte> elements(element_count(tile) * element_bytes);
  for_each_box(shape, tile, [&](const Box& box) {
    region.storage->read(region.offset + offset_of(box.start) * element_bytes,
                         span_of(box.extent) * element_bytes, span.data());
    const auto step = strides.back() * element_bytes;
    std::byte* into = elements.data();
    Shape index(shape.size());
    do {
      auto from = offset_of(index) * element_bytes;
      for (auto left = box.extent.back(); left > 0; --left, from += step, into += element_bytes) {
        std::memcpy(into, &span[from], element_bytes);
      }
    } while (advance(index, box.extent, shape.size() - 1));
    write_box(*copy, shape, box, element_bytes, elements.data());
  });
  return {copy};
}

Array side_by_side(const std::vector<Array>& columns) {
  const auto shared = std::make_shared<const std::vector<Array>>(columns);
  const std::uint64_t width = columns.size();
  const auto size = columns.front().format->storage_bytes();
  Array matrix = merged(columns);
  matrix.shape = {columns.front().values(), width};
  matrix.place_of = [=](std::uint64_t position) {
    return (*shared)[position % width].place_of(position / width);
  };
  matrix.is_count = [=](std::uint64_t position) {
    const Array& column = (*shared)[position % width];
    return column.is_count && column.is_count(position / width);
  };
  // A few values from each of many columns would cost a system call apiece.
  if (width > 64) {
    Array stacked = end_to_end(columns);
    stacked.shape = matrix.shape;
    stacked.column_major = true;
    matrix.open = in_order(stacked, false).open;
    return matrix;
  }
  matrix.open = [=]() -> Reader {
    return
        [=, readers = open_all(*shared)](std::uint64_t first, std::size_t count, std::byte* into) {
          std::vector<std::byte> column;
          for (std::uint64_t start = 0; start < std::min<std::uint64_t>(width, count); ++start) {
            const auto rows = (count - start + width - 1) / width;
            column.resize(rows * size);
            readers[(first + start) % width]((first + start) / width, rows, column.data());
            for (std::uint64_t row = 0; row < rows; ++row) {
              std::memcpy(into + (start + row * width) * size, &column[row * size], size);
            }
          }
        };
  };
  return matrix;
}

Array end_to_end(const std::vector<Array>& pieces) {
  const auto shared = std::make_shared<const std::vector<Array>>(pieces);
  const auto size = pieces.front().format->storage_bytes();
  std::vector<std::uint64_t> starts{0};
  for (const auto& piece : pieces) {
    starts.push_back(starts.back() + piece.values());
  }
  Array whole = merged(pieces);
  whole.shape = {starts.back()};
  whole.open = [=]() -> Reader {
    return
        [=, readers = open_all(*shared)](std::uint64_t first, std::size_t count, std::byte* into) {
          for_each_stretch(
              starts, first, count,
              [&](std::size_t piece, std::uint64_t skip, std::size_t done, std::size_t length) {
                readers[piece](skip, length, into + done * size);
              });
        };
  };
  return whole;
}

}  // namespace ulpscope
