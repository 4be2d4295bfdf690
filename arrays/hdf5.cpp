#include <hdf5.h>

#include <algorithm>

#include "arrays/layout.h"
#include "arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

// A NetCDF-4 file is an HDF5 file. The library is called from one thread only: it says where plain
// data lies, or unpacks it into a temporary file.
namespace ulpscope {
namespace {

/// The innermost entry of the library's error stack says the most.
std::string library_message() {
  std::string message = "unknown error";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned, const H5E_error2_t* entry, void* text) {
        // A missing filter is reported one level above the search for its plugin.
        if (auto& kept = *static_cast<std::string*>(text);
            entry->desc != nullptr && !kept.starts_with("required filter")) {
          kept = entry->desc;
        }
        return herr_t{0};
      },
      &message);
  return message;
}

template <class Status>
Status checked(Status status) {
  if (status < 0) {
    throw Error("HDF5 cannot read it: {}", library_message());
  }
  return status;
}

/// Any identifier of the library's.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle& other) : id_(other.id_) { H5Iinc_ref(id_); }
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

const Format* float_format(hid_t type) {
  std::size_t unused = 0;
  std::size_t exponent = 0;
  std::size_t mantissa = 0;
  checked(H5Tget_fields(type, &unused, &unused, &exponent, &unused, &mantissa));
  for (const Format* format : {&f32, &f64, &f16, &bf16, &f80, &f128}) {
    if (format->storage_bytes() == H5Tget_size(type) &&
        std::cmp_equal(format->exponent_bits, exponent) &&
        std::cmp_equal(format->fraction_bits + (format->explicit_leading_bit ? 1 : 0), mantissa) &&
        std::cmp_equal(format->max_exponent, H5Tget_ebias(type))) {
      return format;
    }
  }
  return nullptr;
}

std::string member_name(hid_t type, unsigned member) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, member),
                                                      H5free_memory);
  return name ? name.get() : "";
}

/// HDF5 before 2.0 has no complex type, and each writer names the two parts in its own way.
bool has_complex_names(hid_t type) {
  const auto names = lower_case(member_name(type, 0) + " " + member_name(type, 1));
  return names == "r i" || names == "re im" || names == "real imag" || names == "real imaginary";
}

/// The type without what only the library can undo: integers that fill part of their bytes, and
/// Fortran's strings, which blanks pad.
Handle plain_type(hid_t type) {
  Handle plain(H5Tcopy(type));
  if (H5Tget_class(type) == H5T_INTEGER && H5Tget_precision(type) != 8 * H5Tget_size(type)) {
    checked(H5Tset_precision(plain, 8 * H5Tget_size(type)));
  } else if (H5Tget_class(type) == H5T_STRING && H5Tget_strpad(type) == H5T_STR_SPACEPAD) {
    checked(H5Tset_strpad(plain, H5T_STR_NULLPAD));
  }
  return plain;
}

/// The format is null for a type that is not one number or string.
Packing packing_of(hid_t type) {
  const auto size = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      return {float_format(type), size, H5Tget_order(type) == H5T_ORDER_BE};
    case H5T_INTEGER:
      return {integer_format(size, H5Tget_sign(type) == H5T_SGN_2), size,
              H5Tget_order(type) == H5T_ORDER_BE};
    case H5T_ENUM:
      return packing_of(Handle(H5Tget_super(type)));
    case H5T_STRING:
      return {.format = size <= 16 * mebibyte ? &u64 : nullptr, .bytes = size, .is_string = true};
    case H5T_COMPOUND:
      if (H5Tget_nmembers(type) == 2 && has_complex_names(type) &&
          H5Tget_member_offset(type, 0) == 0 && H5Tget_member_class(type, 0) == H5T_FLOAT) {
        const Handle real(H5Tget_member_type(type, 0));
        const Packing part = packing_of(real);
        if (H5Tequal(real, Handle(H5Tget_member_type(type, 1))) > 0 && size == 2 * part.bytes) {
          return {part.format, size, part.big_endian, true};
        }
      }
      return {};
    default:
      return {};
  }
}

Shape shape_of(hid_t space) {
  std::vector<hsize_t> extents(
      static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
  checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return H5Sget_simple_extent_type(space) == H5S_NULL ? Shape{0}
                                                      : Shape(extents.begin(), extents.end());
}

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
Region unpacked(hid_t dataset, hid_t type, const Shape& shape, bool has_pointers) {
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
    checked(H5Dread(dataset, type, memory, space, H5P_DEFAULT, elements.data()));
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

/// NetCDF keeps each dimension that has no values as a dataset that was never written.
bool is_bare_dimension(hid_t dataset) {
  return H5Aexists(dataset, "NAME") > 0 && H5Aexists(dataset, "CLASS") > 0 &&
         H5Dget_storage_size(dataset) == 0;
}

/// NetCDF prefixes the dataset of a variable that has a dimension's name and is not its axis.
std::string variable_name(std::string path) {
  constexpr std::string_view prefix = "_nc4_non_coord_";
  return path.erase(std::min(path.find(prefix), path.size()), prefix.size());
}

std::optional<double> number_attribute(hid_t dataset, const char* key) {
  if (H5Aexists(dataset, key) <= 0) {
    return std::nullopt;
  }
  const Handle attribute(H5Aopen(dataset, key, H5P_DEFAULT));
  double value = 0;
  const bool is_number = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 &&
                         H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) >= 0;
  return is_number ? std::optional(value) : std::nullopt;
}

/// These two attributes give packed values their meaning.
void add_packing_attributes(hid_t dataset, const std::string& name, std::vector<Array>& arrays) {
  for (const char* key : {"scale_factor", "add_offset"}) {
    if (const auto value = number_attribute(dataset, key)) {
      const Reader reader = [value](std::uint64_t, std::size_t count, std::byte* into) {
        std::memcpy(into, &*value, count * sizeof *value);
      };
      arrays.push_back(
          {.name = name + "@" + key, .format = &f64, .open = [reader] { return reader; }});
    }
  }
}

void add_dataset(const SharedStorage& storage, const Handle& dataset, const std::string& name,
                 std::vector<Array>& arrays) {
  const Handle type(H5Dget_type(dataset));
  const Shape shape = shape_of(Handle(H5Dget_space(dataset)));
  const Bits claimed = Bits{element_count(shape)} * H5Tget_size(type);
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    arrays.push_back(unreadable_array(name, "a view of other files"));
    return;
  }
  // Chunks that were never written are legal, and deflate shrinks the others 1,032 times at most.
  if (claimed > std::max(Bits{1024 * mebibyte}, Bits{2048} * storage->size())) {
    throw Error("the shape {} claims more data than the file holds", shape_text(shape));
  }
  const auto add = [&](const std::string& full_name, const Handle& part, const Handle& to_read) {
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
    arrays.push_back(
        packed_array(full_name, shape, packing, [=, file = Handle(H5Iget_file_id(dataset))] {
          try {
            return offset != HADDR_UNDEF
                       ? Region{storage, offset}
                       : unpacked(Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), to_read, shape,
                                  has_pointers);
          } catch (const Error& error) {
            throw Error("'{}': {}", excerpt(name), error.what());
          }
        }));
    Array& array = arrays.back();
    array.holds_strings |= has_pointers;
    array.fill_value = number_attribute(dataset, "_FillValue").value_or(array.fill_value);
  };
  const auto shown = variable_name(name);
  if (H5Tget_class(type) != H5T_COMPOUND || packing_of(type).is_complex) {
    add(shown, type, plain_type(type));
  } else {
    for (int member = 0; member < H5Tget_nmembers(type); ++member) {
      const Handle part(H5Tget_member_type(type, member));
      const Handle alone(H5Tcreate(H5T_COMPOUND, H5Tget_size(part)));
      checked(H5Tinsert(alone, member_name(type, member).c_str(), 0, plain_type(part)));
      add(shown + "." + member_name(type, member), part, alone);
    }
  }
  add_packing_attributes(dataset, shown, arrays);
}

}  // namespace

std::vector<Array> read_hdf5(const SharedStorage& storage) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle file(H5Fopen(storage->path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  checked(H5Lvisit(
      file, H5_INDEX_NAME, H5_ITER_INC,
      [](hid_t, const char* name, const H5L_info_t* link, void* list) {
        static_cast<Links*>(list)->emplace_back(name, link->type);
        return herr_t{0};
      },
      &links));
  std::vector<Array> arrays;
  for (const auto& [name, kind] : links) {
    // A soft link leads to what is listed under its own name.
    if (kind == H5L_TYPE_EXTERNAL) {
      arrays.push_back(unreadable_array(name, "a link to another file"));
    } else if (kind == H5L_TYPE_HARD && arrays.size() <= most_arrays) {
      try {
        const Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
        if (H5Iget_type(object) == H5I_DATASET && !is_bare_dimension(object)) {
          add_dataset(storage, object, name, arrays);
        }
      } catch (const Error& error) {
        throw Error("'{}': {}", excerpt(name), error.what());
      }
    }
  }
  return arrays;
}

}  // namespace ulpscope
