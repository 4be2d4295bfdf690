#pragma once

#include <map>

#include "src/arrays/array_file.h"
#include "src/arrays/hdf5_library.h"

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
  Region kept(const std::string& bytes);

  std::uint64_t file_bytes_;
  std::shared_ptr<Storage> values_;
  // NetCDF numbers its dimensions.
  std::map<double, std::string> dimension_names_;
  std::map<std::string, std::vector<double>> dimensions_of_variables_;
};

/// Gives an array what its attributes say of its values: which one marks a gap, and how NetCDF
/// packed them. Integers of up to 32 bits are unpacked, and the attributes that this uses up are
/// removed. Other types would lose digits.
void apply_attributes(Array& array, std::vector<Attribute>& attributes, bool is_netcdf);

}  // namespace ulpscope
