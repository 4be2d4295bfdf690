#include "device/cuda_only.h"

#include <algorithm>
#include <array>

#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {

NeedsIntrinsics::NeedsIntrinsics(const std::string& names)
    : Unfaithful(
          "the function calls {}, which only an NVIDIA GPU has; run it with -t cuda, or with a "
          "model such as -t sm_90",
          names),
      names_(names) {}

void throw_if_needs_intrinsics(std::string_view output) {
  constexpr std::string_view prefix = "ulpscope_only_on_gpu_";  // As in kernels/user_function.h.
  std::vector<std::string> names;
  for (const auto& line : split(output, "\n")) {
    const auto start = line.find(prefix);
    if (start != std::string::npos && line.find("undefined") != std::string::npos) {
      add_once(names, split(line.substr(start + prefix.size()), "'` ").front());
    }
  }
  if (!names.empty()) {
    throw NeedsIntrinsics(join(names, " and "));
  }
}

bool names_part_of_launch(std::string_view error) {
  constexpr std::array names{"'threadIdx'",  "'blockIdx'",   "'blockDim'",     "'gridDim'",
                             "'__shared__'", "'__sync",      "'__shfl",        "'__ballot",
                             "'__any_sync'", "'__all_sync'", "'__activemask'", "'atomicAdd'"};
  return std::ranges::any_of(
      names, [&](const char* name) { return error.find(name) != std::string_view::npos; });
}

}  // namespace ulpscope
