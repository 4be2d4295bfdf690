#pragma once

#include "src/arrays/array_file.h"
#include "src/arrays/hdf5_library.h"

namespace ulpscope {

/// Prepares the library too.
Handle open_hdf5(const Storage& storage);

/// Adds an array of that name, or one for each member of a compound type.
void add_dataset(const SharedStorage& storage, const Handle& dataset, const std::string& name,
                 ArrayFile& into);

}  // namespace ulpscope
