#include "device/reducer.h"

#include <fmt/core.h>

#include "device/cuda/cuda_reducer.h"
#include "device/host/host_reducer.h"
#include "device/platforms.h"

namespace ulpscope {

std::unique_ptr<Reducer> open_reducer(const TargetSpec& spec, const Format& format, bool is_dot) {
  const auto compiler = host_compiler(spec.platform);
  const auto device = device_number(spec.platform, "cuda");
  if (compiler.empty() && !device) {
    return nullptr;
  }
  auto flags = find_platform(spec.platform)(spec)->description().flags;
  flags.push_back(fmt::format("-DREDUCTION_BITS={}", format.width));
  flags.push_back(fmt::format("-DREDUCTION_DOT={:d}", is_dot));
  return device ? open_cuda_reducer(Gpu::open(*device), format, flags)
                : open_host_reducer(compiler, flags);
}

}  // namespace ulpscope
