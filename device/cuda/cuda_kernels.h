#pragma once

#include <vector>

#include "device/kernel_source.h"
#include "device/mode.h"

namespace ulpscope {

/// Whether a GPU of that capability (90 for 9.0) has the instructions for `kernel`.
bool cuda_supports(int capability, const Kernel& kernel);

/// Throws if the capability lacks the tensor cores that one of the modes needs.
void require_cuda_modes(int capability, const TargetSpec& spec);

/// Whether it is one of the functions of cuda_fp16.h and cuda_bf16.h.
bool needs_toolkit_header(const Kernel& kernel);

std::vector<SourceFile> cuda_sources(std::vector<Kernel> kernels);
std::string cuda_symbol(const Kernel& kernel);

}  // namespace ulpscope
