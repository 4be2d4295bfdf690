#pragma once

#include <map>

#include "src/arrays/pickle.h"
#include "src/arrays/zip.h"

namespace ulpscope {

/// The members of a file of torch.save that hold the values of its tensors.
struct TensorStorages {
  const Storage& file;
  std::map<std::string, const ZipMember*, std::less<>> by_key{};
  bool big_endian = false;
};

/// The tensor that torch._utils._rebuild_tensor_v2, or else _v3, would make of these arguments.
Array read_pickled_tensor(const std::string& name, const Pickled& arguments, bool is_v3,
                          const TensorStorages& storages);

/// Throws unless it is a list of sizes.
Shape pickled_sizes(const Pickled& list);

}  // namespace ulpscope
