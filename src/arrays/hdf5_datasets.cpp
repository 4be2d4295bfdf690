#include "src/arrays/hdf5_datasets.h"

#include <algorithm>

#include "src/arrays/hdf5_filters.h"
#include "src/arrays/layout.h"
#include "src/arrays/readers.h"
#include "support/text.h"

// The library is called from one thread only: it says where plain data lies, or unpacks it into a
// temporary file.
namespace ulpscope {
namespace {

/// Whole chunks where they are small enough, so that none is decompressed twice.
Shape tile_of(hid_t dataset, const Shape& shape, std::size_t element_bytes) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::vector<hsize_t> chunk(shape.size(), 1);
  if (H5Pget_layout(creation) == H5D_CHUNKED) {
    checked(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  }
  Shape tile(shape.size());
  std::ranges::transform(chunk, shape, tile.begin(), [](auto part, auto whole) {
    return std::clamp<std::uint64_t>(part, 1, whole);
  });
  // The library keeps some kilobytes for each chunk that one read touches.
  const std::uint64_t wanted =
      std::min(16 * mebibyte / element_bytes,
               H5Pget_layout(creation) == H5D_CHUNKED ? 2048 * element_count(tile) : SIZE_MAX);
  while (element_count(tile) > 4 * wanted) {
    auto& longest = *std::ranges::max_element(tile);
    longest = (longest + 1) / 2;
  }
  for (auto axis = shape.size(); axis-- > 0;) {
    tile[axis] = std::min(shape[axis],
                          tile[axis] * std::max<std::uint64_t>(1, wanted / element_count(tile)));
  }
  return tile;
}

/// Each string of variable length is replaced by its hash, which is as large as its pointer.
Region with_packing_undone(hid_t dataset, hid_t type, const Shape& shape, bool has_pointers) {
  const auto copy = Storage::temporary();
  if (element_count(shape) == 0) {
    return {copy};
  }
  const auto size = H5Tget_size(type);
  const Shape tile = tile_of(dataset, shape, has_pointers ? 256 : size);
  std::vector<std::byte> elements(element_count(tile) * size);
  const Handle space(H5Dget_space(dataset));
  for_each_box(shape, tile, [&](const Box& box) {
    const std::vector<hsize_t> start(box.start.begin(), box.start.end());
    const std::vector<hsize_t> extent(box.extent.begin(), box.extent.end());
    const Handle memory(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
    if (!shape.empty()) {
      checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                                  nullptr));
    }
    if (H5Dread(dataset, type, memory, space, H5P_DEFAULT, elements.data()) < 0) {
      const auto message = hdf5_message();
      refuse_missing_filters(dataset);
      throw Error("HDF5 cannot read it: {}", message);
    }
    for (std::uint64_t index = 0; has_pointers && index < element_count(box.extent); ++index) {
      char* text = nullptr;
      std::memcpy(&text, &elements[index * size], size);
      const auto hash = string_hash(text != nullptr ? text : "");
      H5free_memory(text);
      std::memcpy(&elements[index * size], &hash, size);
    }
    write_box(*copy, shape, box, size, elements.data());
  });
  return {copy};
}

}  // namespace

Handle open_hdf5(const Storage& storage) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  register_hdf5_filters();
  return Handle(H5Fopen(storage.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

void add_dataset(const SharedStorage& storage, const Handle& dataset, const std::string& name,
                 ArrayFile& into) {
  auto& arrays = into.arrays;
  const Handle type(H5Dget_type(dataset));
  const Shape shape = shape_of(Handle(H5Dget_space(dataset)));
  const Bits claimed = Bits{element_count(shape)} * H5Tget_size(type);
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    arrays.push_back(unreadable_array(name, "a view of other files"));
    return;
  }
  refuse_implausible_size(shape, H5Tget_size(type), *storage);
  for_each_part(type, [&](const std::string& suffix, const Handle& part, const Handle& to_read) {
    const auto full_name = name + suffix;
    const bool has_pointers = H5Tis_variable_str(part) > 0;
    const Packing packing = has_pointers ? Packing{&u64, sizeof(char*)} : packing_of(part);
    if (packing.format == nullptr) {
      arrays.push_back(unreadable_array(full_name, "of a nested or unusual HDF5 type"));
      return;
    }
    const haddr_t offset = has_pointers || hid_t{part} != hid_t{type} ||
                                   H5Tequal(type, to_read) <= 0 || H5Dget_storage_size(dataset) == 0
                               ? HADDR_UNDEF
                               : H5Dget_offset(dataset);
    if (offset != HADDR_UNDEF && offset + claimed > storage->size()) {
      throw Error("the shape {} claims more data than the file holds", shape_text(shape));
    }
    // Holding every dataset open would cost some 30 kB each.
    hobj_ref_t reference{};
    checked(H5Rcreate(&reference, dataset, ".", H5R_OBJECT, -1));
    arrays.push_back(
        packed_array(full_name, shape, packing, [=, file = Handle(H5Iget_file_id(dataset))] {
          try {
            return offset != HADDR_UNDEF
                       ? Region{storage, offset}
                       : with_packing_undone(
                             Handle(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &reference)),
                             to_read, shape, has_pointers);
          } catch (const Error& error) {
            throw Error("'{}': {}", excerpt(name), error.what());
          }
        }));
    arrays.back().holds_strings |= has_pointers;
    if (H5Tget_class(part) == H5T_ENUM) {
      into.attributes.push_back({full_name, "_labels", labels_of(part)});
    }
  });
}

}  // namespace ulpscope
