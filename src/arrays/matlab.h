#pragma once

#include "src/arrays/kept_values.h"

// What the readers of MATLAB's two formats share, so that one workspace gives the same arrays.
namespace ulpscope {

/// Versions 5 to 7.
std::vector<Array> read_matlab_5(const SharedStorage& file, bool big_endian);
/// Version 7.3, which is HDF5.
std::vector<Array> read_matlab_73(const SharedStorage& file);

/// These count from 1, as MATLAB does: "c{2}" and "s(2).field".
std::string matlab_cell_name(const std::string& name, std::uint64_t index);
std::string matlab_field_name(const std::string& name, std::uint64_t index, std::uint64_t count,
                              std::string_view field);

Array matlab_object(const std::string& name);

/// The names of cells and structures count along the columns. So unless they form one row,
/// this adds a string with their shape, under a name such as "c (shape 2x3)".
void add_shape_of_container(const std::string& name, const Shape& shape, KeptValues& kept,
                            std::vector<Array>& into);

/// A string that stands for the places of a sparse matrix's stored values.
Array sparse_pattern(const std::string& name, const Shape& shape, std::span<const std::byte> rows,
                     std::span<const std::byte> column_starts, KeptValues& kept);

}  // namespace ulpscope
