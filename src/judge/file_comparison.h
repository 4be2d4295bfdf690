#pragma once

#include "device/kernel.h"
#include "src/judge/batch.h"
#include "src/judge/tally.h"
#include "vectors/vector_file.h"

namespace ulpscope {

/// A target against the results that a vector file states.
struct FileTally {
  std::uint64_t mismatches = 0;       // NaNs are compared as a class.
  std::uint64_t wrong_in_file = 0;    // Those of them where the file is not the correct result.
  std::uint64_t flag_mismatches = 0;  // Where both sides have flags and the results match.
  std::uint64_t flags_compared = 0;
  std::uint64_t not_compared = 0;  // IEEE 754 prescribes no result.
  Best first;                      // `expected` is the file's; a wrong line of it comes first.

  void merge(const FileTally& other);
};

FileTally compare_with_file(const Batch& batch, const KernelOutput& output, const VectorFile& file);

}  // namespace ulpscope
