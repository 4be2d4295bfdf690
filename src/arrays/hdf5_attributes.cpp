#include "src/arrays/hdf5_attributes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "src/arrays/conversion.h"
#include "src/arrays/readers.h"
#include "support/text.h"

namespace ulpscope {
namespace {

bool is_bookkeeping(const Attribute& attribute) {
  const auto& key = attribute.key;
  return key.starts_with("_Netcdf4") || key == "_NCProperties" || key == "_nc3_strict";
}

bool marks_gaps(const std::string& key) { return key == "_FillValue" || key == "missing_value"; }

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

/// Empty unless the attribute is there and holds real numbers.
std::vector<double> numbers_of(const std::vector<Attribute>& attributes, std::string_view key) {
  const auto found = std::ranges::find(attributes, key, &Attribute::key);
  if (found == attributes.end() || !found->numbers || found->numbers->format == nullptr ||
      found->numbers->is_complex || found->numbers->holds_strings) {
    return {};
  }
  const Array& array = *found->numbers;
  std::vector<double> numbers(array.values());
  converted(array.open(), *array.format, f64)(0, numbers.size(),
                                              reinterpret_cast<std::byte*>(numbers.data()));
  return numbers;
}

/// As in the CF conventions, section 8.1.
struct Unpacking {
  double scale;
  double offset;
  double wrap;  // Added to negative integers, where they stand for unsigned ones.
  std::vector<double> gaps;

  double operator()(double packed) const {
    if (std::ranges::count(gaps, packed) > 0) {
      return std::nan("");
    }
    return (packed < 0 ? packed + wrap : packed) * scale + offset;
  }
};

void unpack(Array& array, const Unpacking& unpacking) {
  array.open = [unpacking, open = array.open, stored = array.format]() -> Reader {
    return [unpacking, read = converted(open(), *stored, f64)](std::uint64_t first,
                                                               std::size_t count, std::byte* into) {
      read(first, count, into);
      for (; count > 0; --count, into += sizeof(double)) {
        double value = 0;
        std::memcpy(&value, into, sizeof value);
        value = unpacking(value);
        std::memcpy(into, &value, sizeof value);
      }
    };
  };
  array.format = &f64;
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
      numbers = packed_array(name, has_shape ? shape : Shape{bytes.size() / packing.bytes}, packing,
                             [region = kept(bytes)] { return region; });
    }
    all.push_back({named.owner, key, "", std::move(numbers), marks_gaps(key)});
  };
  for_each_part(type, [&](const std::string& suffix, const Handle& part, const Handle& to_read) {
    add_part(named.key + suffix, part, to_read);
  });
}

Region AttributeReader::kept(const std::string& bytes) {
  if (!values_) {
    values_ = Storage::temporary();
  }
  const auto offset = values_->size();
  values_->write(offset, bytes.size(), bytes.data());
  return {values_, offset};
}

void apply_attributes(Array& array, std::vector<Attribute>& attributes, bool is_netcdf) {
  auto gaps = numbers_of(attributes, "_FillValue");
  array.fill_value = gaps.empty() ? array.fill_value : gaps.front();
  const auto scale = numbers_of(attributes, "scale_factor");
  const auto offset = numbers_of(attributes, "add_offset");
  if (array.format == nullptr) {
    return;
  }
  const bool is_integer = array.format->is_integer();
  const bool is_unsigned = std::ranges::any_of(attributes, [](const Attribute& attribute) {
    return attribute.key == "_Unsigned" && lower_case(attribute.text) == "true";
  });
  if (!is_integer || array.format->width > 32 || (scale.empty() && offset.empty()) ||
      scale.size() > 1 || offset.size() > 1) {
    if (is_integer && is_unsigned) {
      array.format = integer_format(array.format->storage_bytes(), false);
    }
    // Beside floats in plain HDF5 the name may mean anything, such as a cosmological scale factor.
    array.scale_factor = scale.empty() || !(is_integer || is_netcdf) ? 1 : 0;
    for (const double factor : scale) {
      array.scale_factor = std::max(array.scale_factor, std::abs(factor));
    }
    array.has_offset = std::ranges::any_of(offset, [](double value) { return value != 0; });
    return;
  }
  std::ranges::copy(numbers_of(attributes, "missing_value"), std::back_inserter(gaps));
  unpack(array, {scale.empty() ? 1 : scale.front(), offset.empty() ? 0 : offset.front(),
                 is_unsigned ? std::ldexp(1.0, array.format->width) : 0, gaps});
  std::erase_if(attributes, [](const Attribute& attribute) {
    return attribute.numbers && (marks_gaps(attribute.key) || attribute.key == "scale_factor" ||
                                 attribute.key == "add_offset");
  });
}

}  // namespace ulpscope
