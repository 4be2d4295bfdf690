#pragma once

#include "src/arrays/array_file.h"

// What attributes mean, in HDF5 and in every format of NetCDF.
namespace ulpscope {

bool marks_gaps(const std::string& key);

/// Empty unless the attribute is there and holds real numbers.
std::vector<double> numbers_of(const std::vector<Attribute>& attributes, std::string_view key);

/// Gives an array what its attributes say of its values: which one marks a gap, and how NetCDF
/// packed them. Integers of up to 32 bits are unpacked, and the attributes that this uses up are
/// removed. Other types would lose digits.
void apply_attributes(Array& array, std::vector<Attribute>& attributes, bool is_netcdf);

}  // namespace ulpscope
