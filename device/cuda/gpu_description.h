#pragma once

#include "device/cuda/gpu.h"
#include "device/model/tensor_core.h"
#include "device/target.h"

namespace ulpscope {

inline TargetDescription gpu_description(const Gpu& gpu, const std::string& compiler,
                                         const std::vector<std::string>& command) {
  return {.device = gpu.name(),
          .capability = capability_name(gpu.capability()),
          .driver = Gpu::driver_version(),
          .compiler = compiler,
          .command = command};
}

inline TargetDescription model_description(int capability) {
  return {.origin = Origin::modelled,
          .device = "tensor-core model",
          .capability = capability_name(capability)};
}

}  // namespace ulpscope
