#pragma once

#include <map>

#include "src/arrays/array_file.h"
#include "src/arrays/hdf5_library.h"
#include "src/arrays/kept_values.h"

namespace ulpscope {

/// Reads the attributes of one file's objects, and keeps their numbers in one temporary file.
class AttributeReader {
 public:
  explicit AttributeReader(std::uint64_t file_bytes) : file_bytes_(file_bytes) {}

  /// Leaves out what HDF5 and NetCDF write for their own use.
  std::vector<Attribute> read(hid_t object, const std::string& owner);

  /// For each NetCDF variable of several axes that was read, an attribute that names them.
  void add_dimensions(std::vector<Attribute>& all) const;

 private:
  void note_dimensions(const std::vector<Attribute>& attributes, const std::string& owner);
  void add(hid_t attribute, const Attribute& named, std::vector<Attribute>& all);

  std::uint64_t file_bytes_;
  KeptValues values_;
  // NetCDF numbers its dimensions.
  std::map<double, std::string> dimension_names_;
  std::map<std::string, std::vector<double>> dimensions_of_variables_;
};

}  // namespace ulpscope
