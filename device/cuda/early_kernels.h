#pragma once

#include "device/cuda/cuda_settings.h"
#include "device/kernel.h"

namespace ulpscope {

/// How code is built for a capability that no current compiler targets.
struct EarlyBuild {
  int capability;
  CudaSettings settings;
};

/// The kernel as PTX, written from the documented instructions. Empty if the capability has none
/// for it, or if it would take a library.
std::string early_kernel(const EarlyBuild& build, const Kernel& kernel);

}  // namespace ulpscope
