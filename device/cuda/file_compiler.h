#pragma once

#include "device/cuda/nvrtc.h"

// Compiles a user's whole CUDA file: with nvcc where that is installed, and else with NVRTC.
// $ULPSCOPE_NVCC names the nvcc to use, or is "none".
namespace ulpscope::cuda_files {

bool has_nvcc();

/// Such as "nvcc 13.0.88".
std::string compiler_name();

/// The toolkit's folders of headers, if there are any.
std::vector<std::string> header_folders();

/// Whether a file that PTX names is neither the toolkit's, the system's nor ours.
bool is_users_file(const std::string& path);

/// For PTX that is not optimised and has DWARF, of the same source as without them.
std::vector<std::string> debugging_flags();

/// Throws `Error` with the compiler's first complaint. Machine code is made from the same PTX.
std::string compile(const UserFunction& user, int capability, const std::vector<std::string>& flags,
                    nvrtc::Product product);

/// It needs nvcc.
std::string machine_code_of(const std::string& ptx, int capability,
                            const std::vector<std::string>& flags);

}  // namespace ulpscope::cuda_files
