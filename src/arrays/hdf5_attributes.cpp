#include "src/arrays/hdf5_attributes.h"

#include <algorithm>
#include <array>

#include "src/arrays/attributes.h"
#include "src/arrays/readers.h"
#include "support/text.h"

namespace ulpscope {
namespace {

bool is_bookkeeping(const Attribute& attribute) {
  const auto& key = attribute.key;
  return key.starts_with("_Netcdf4") || key == "_NCProperties" || key == "_nc3_strict";
}

std::string text_of(hid_t attribute, hid_t type, std::size_t count) {
  std::vector<std::string> strings;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    checked(H5Aread(attribute, type, static_cast<void*>(pointers.data())));
    for (char* text : pointers) {
      strings.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
  } else {
    const auto size = H5Tget_size(type);
    std::string bytes(count * size, '\0');
    checked(H5Aread(attribute, plain_type(type), bytes.data()));
    for (std::size_t start = 0; start < bytes.size(); start += size) {
      const auto padded = bytes.substr(start, size);
      strings.push_back(padded.substr(0, padded.find('\0')));
    }
  }
  return join(strings, "\n");
}

/// The paths of the objects that an attribute refers to.
std::string targets_of(hid_t attribute, std::size_t count) {
  std::vector<hobj_ref_t> references(count);
  checked(H5Aread(attribute, H5T_STD_REF_OBJ, references.data()));
  std::vector<std::string> paths;
  for (const hobj_ref_t& reference : references) {
    std::array<char, 4096> path{};  // It stays empty for a null reference.
    H5Rget_name(attribute, H5R_OBJECT, &reference, path.data(), path.size());
    paths.emplace_back(path.data());
  }
  return join(paths, "\n");
}

}  // namespace

std::vector<Attribute> AttributeReader::read(hid_t object, const std::string& owner) {
  std::vector<std::string> keys;
  checked(H5Aiterate2(
      object, H5_INDEX_NAME, H5_ITER_INC, nullptr,
      [](hid_t, const char* key, const H5A_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(key);
        return herr_t{0};
      },
      &keys));
  std::vector<Attribute> attributes;
  for (const auto& key : keys) {
    add(Handle(H5Aopen(object, key.c_str(), H5P_DEFAULT)), {owner, key}, attributes);
  }
  note_dimensions(attributes, owner);
  std::erase_if(attributes, is_bookkeeping);
  return attributes;
}

void AttributeReader::note_dimensions(const std::vector<Attribute>& attributes,
                                      const std::string& owner) {
  if (const auto own = numbers_of(attributes, "_Netcdf4Dimid");
      own.size() == 1 && std::ranges::count(attributes, "CLASS", &Attribute::key) > 0) {
    dimension_names_[own.front()] = owner;
  }
  if (auto axes = numbers_of(attributes, "_Netcdf4Coordinates");
      axes.size() > 1 && axes.size() <= H5S_MAX_RANK) {
    dimensions_of_variables_[owner] = std::move(axes);
  }
}

void AttributeReader::add_dimensions(std::vector<Attribute>& all) const {
  for (const auto& [variable, axes] : dimensions_of_variables_) {
    std::vector<std::string> names;
    for (const double axis : axes) {
      const auto found = dimension_names_.find(axis);
      names.push_back(found == dimension_names_.end() ? "?" : found->second);
    }
    all.push_back({variable, std::string(dimensions_key), join(names, ", ")});
  }
}

void AttributeReader::add(hid_t attribute, const Attribute& named, std::vector<Attribute>& all) {
  const Handle type(H5Aget_type(attribute));
  const Shape shape = shape_of(Handle(H5Aget_space(attribute)));
  const auto count = element_count(shape);
  const bool is_reference = H5Tequal(type, H5T_STD_REF_OBJ) > 0;
  // Within other types, references are how HDF5 ties datasets to their axes.
  if (!is_reference && H5Tdetect_class(type, H5T_REFERENCE) > 0) {
    return;
  }
  if (Bits{count} * H5Tget_size(type) > file_bytes_) {
    throw Error("the attribute '{}' claims more data than the file holds", excerpt(named.key));
  }
  if (count == 0 || H5Tget_class(type) == H5T_STRING) {
    all.push_back({named.owner, named.key, count == 0 ? "" : text_of(attribute, type, count)});
    return;
  }
  if (is_reference) {
    all.push_back({named.owner, named.key, targets_of(attribute, count)});
    return;
  }
  // `to_read` is a type that gives just the values of `part`.
  const auto add_part = [&](const std::string& key, hid_t part, hid_t to_read) {
    const auto name = named.owner + "@" + key;
    const bool is_list = H5Tget_class(part) == H5T_ARRAY;
    const Packing packing = packing_of(Handle(is_list ? H5Tget_super(part) : H5Tcopy(part)));
    Array numbers = unreadable_array(name, "of a nested or unusual HDF5 type");
    if (packing.format != nullptr && !(is_list && packing.is_string) &&
        H5Tis_variable_str(part) <= 0) {
      std::string bytes(count * H5Tget_size(to_read), '\0');
      checked(H5Aread(attribute, to_read, bytes.data()));
      // NetCDF writes one number as a list, and h5py as a scalar.
      const bool has_shape = shape.size() > 1 && !is_list;
      numbers = values_.array(name, has_shape ? shape : Shape{bytes.size() / packing.bytes},
                              packing, bytes);
    }
    all.push_back({named.owner, key, "", std::move(numbers), marks_gaps(key)});
  };
  for_each_part(type, [&](const std::string& suffix, const Handle& part, const Handle& to_read) {
    add_part(named.key + suffix, part, to_read);
  });
}

}  // namespace ulpscope
