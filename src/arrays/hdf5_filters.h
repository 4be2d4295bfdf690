#pragma once

#include "src/arrays/hdf5_library.h"

// HDF5 itself undoes gzip, szip, shuffle, Fletcher32, n-bit and scale-offset.
namespace ulpscope {

/// Adds h5py's LZF and NetCDF's Zstandard, whose libraries are loaded when a dataset needs them.
void register_hdf5_filters();

/// Throws if the dataset has a filter that cannot be undone, with its name and what to do.
void refuse_missing_filters(hid_t dataset);

}  // namespace ulpscope
