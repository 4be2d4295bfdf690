#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

/// Throws unless a classic NetCDF file holds all that its header claims. NetCDF's library trusts
/// the header's lengths, and reads zeros beyond the end of a truncated file.
void check_netcdf(const Storage& file);

/// How a value of one of NetCDF's types lies in memory. The format is null for an unknown type.
Packing netcdf_packing(std::uint64_t type);

}  // namespace ulpscope
