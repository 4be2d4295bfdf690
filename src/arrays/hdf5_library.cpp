#include "src/arrays/hdf5_library.h"

#include <algorithm>

#include "src/arrays/readers.h"
#include "support/text.h"

namespace ulpscope {
namespace {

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

}  // namespace

/// The innermost entry of the library's error stack says the most.
std::string hdf5_message() {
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
  if (message.starts_with("bad version number") || message.starts_with("bad superblock version")) {
    message += fmt::format(
        "; unless the file is damaged, it uses a newer format than ulpscope's HDF5 {}.{} knows: "
        "write it again without libver='latest' (H5F_LIBVER_LATEST in C), or with "
        "libver=('v110', 'v110')",
        H5_VERS_MAJOR, H5_VERS_MINOR);
  }
  return message;
}

Handle plain_type(hid_t type) {
  Handle plain(H5Tcopy(type));
  if (H5Tget_class(type) == H5T_INTEGER && H5Tget_precision(type) != 8 * H5Tget_size(type)) {
    checked(H5Tset_precision(plain, 8 * H5Tget_size(type)));
  } else if (H5Tget_class(type) == H5T_STRING && H5Tget_strpad(type) == H5T_STR_SPACEPAD) {
    checked(H5Tset_strpad(plain, H5T_STR_NULLPAD));
  }
  return plain;
}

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

void for_each_part(
    const Handle& type,
    const std::function<void(const std::string&, const Handle&, const Handle&)>& visit) {
  if (H5Tget_class(type) != H5T_COMPOUND || packing_of(type).is_complex) {
    visit("", type, plain_type(type));
    return;
  }
  for (int member = 0; member < H5Tget_nmembers(type); ++member) {
    const Handle part(H5Tget_member_type(type, member));
    const Handle alone(H5Tcreate(H5T_COMPOUND, H5Tget_size(part)));
    checked(H5Tinsert(alone, member_name(type, member).c_str(), 0, plain_type(part)));
    visit("." + member_name(type, member), part, alone);
  }
}

std::string labels_of(hid_t type) {
  const Handle base(H5Tget_super(type));
  std::vector<std::string> labels;
  for (int member = 0; member < H5Tget_nmembers(type); ++member) {
    std::vector<std::int64_t> value(H5Tget_size(base) / sizeof(std::int64_t) + 1);
    checked(H5Tget_member_value(type, member, value.data()));
    checked(H5Tconvert(base, H5T_NATIVE_INT64, 1, value.data(), nullptr, H5P_DEFAULT));
    labels.push_back(fmt::format("{}={}", member_name(type, member), value.front()));
  }
  std::ranges::sort(labels);
  return join(labels, ", ");
}

Shape shape_of(hid_t space) {
  std::vector<hsize_t> extents(
      static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
  checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return H5Sget_simple_extent_type(space) == H5S_NULL ? Shape{0}
                                                      : Shape(extents.begin(), extents.end());
}

}  // namespace ulpscope
