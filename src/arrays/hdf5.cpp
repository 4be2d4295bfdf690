#include <algorithm>

#include "src/arrays/attributes.h"
#include "src/arrays/hdf5_attributes.h"
#include "src/arrays/hdf5_datasets.h"
#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

// A NetCDF-4 file is an HDF5 file.
namespace ulpscope {
namespace {

/// NetCDF keeps each dimension that has no values as a dataset that was never written.
bool is_bare_dimension(hid_t dataset) {
  return H5Aexists(dataset, "NAME") > 0 && H5Aexists(dataset, "CLASS") > 0 &&
         H5Dget_storage_size(dataset) == 0;
}

bool is_netcdf(hid_t dataset) {
  return H5Aexists(dataset, "_Netcdf4Coordinates") > 0 ||
         H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) > 0;
}

/// NetCDF prefixes the dataset of a variable that has a dimension's name and is not its axis.
std::string variable_name(std::string path) {
  constexpr std::string_view prefix = "_nc4_non_coord_";
  return path.erase(std::min(path.find(prefix), path.size()), prefix.size());
}

/// What the link leads to is compared under its own name.
Attribute soft_link(hid_t file, const std::string& name) {
  H5L_info_t link{};
  checked(H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT));
  std::vector<char> target(link.u.val_size + 1);
  checked(H5Lget_val(file, name.c_str(), target.data(), link.u.val_size, H5P_DEFAULT));
  return {.owner = name, .key = "link", .text = target.data(), .may_be_absent = false};
}

void add_object(const SharedStorage& storage, const Handle& object, const std::string& name,
                AttributeReader& reader, ArrayFile& into) {
  const bool is_dataset = H5Iget_type(object) == H5I_DATASET;
  auto attributes = reader.read(object, variable_name(name));
  if (is_dataset && is_bare_dimension(object)) {
    return;
  }
  if (is_dataset) {
    const auto before = into.arrays.size();
    add_dataset(storage, object, variable_name(name), into);
    if (into.arrays.size() == before + 1 && !into.arrays.back().holds_strings) {
      apply_attributes(into.arrays.back(), attributes, is_netcdf(object));
    }
  }
  std::ranges::move(attributes, std::back_inserter(into.attributes));
}

}  // namespace

void read_hdf5(const SharedStorage& storage, ArrayFile& into) {
  const Handle file = open_hdf5(*storage);
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  checked(H5Lvisit(
      file, H5_INDEX_NAME, H5_ITER_INC,
      [](hid_t, const char* name, const H5L_info_t* link, void* list) {
        static_cast<Links*>(list)->emplace_back(name, link->type);
        return herr_t{0};
      },
      &links));
  AttributeReader reader(storage->size());
  into.attributes = reader.read(Handle(H5Oopen(file, "/", H5P_DEFAULT)), "");
  for (const auto& [name, kind] : links) {
    try {
      if (kind == H5L_TYPE_SOFT) {
        into.attributes.push_back(soft_link(file, name));
      } else if (kind != H5L_TYPE_HARD) {
        into.arrays.push_back(unreadable_array(name, "a link to another file"));
      } else if (into.arrays.size() <= most_arrays) {
        add_object(storage, Handle(H5Oopen(file, name.c_str(), H5P_DEFAULT)), name, reader, into);
      }
    } catch (const Error& error) {
      throw Error("'{}': {}", excerpt(name), error.what());
    }
  }
  reader.add_dimensions(into.attributes);
}

}  // namespace ulpscope
