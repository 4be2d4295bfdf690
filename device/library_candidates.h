#pragma once

#include <string>
#include <vector>

#include "support/shared_library.h"

namespace ulpscope {

/// The path in the environment `variable` if that is set. Otherwise each of `names` on the loader's
/// path, then in the CUDA Toolkit's folder, and then in the active conda environment.
std::vector<std::string> library_candidates(const char* variable,
                                            const std::vector<std::string>& names);

/// The first of those that loads, or else the one that pip has installed for `python3`.
SharedLibrary load_nvidia_library(const char* variable, const std::vector<std::string>& names,
                                  const std::string& when_missing);

}  // namespace ulpscope
