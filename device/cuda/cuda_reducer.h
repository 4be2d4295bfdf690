#pragma once

#include "device/cuda/gpu.h"
#include "device/reducer.h"

namespace ulpscope {

/// The machine code of every pass. Needs no GPU.
std::string compile_reductions(const std::vector<std::string>& options);

std::unique_ptr<Reducer> open_cuda_reducer(const Gpu& gpu, const Format& format,
                                           const std::vector<std::string>& options);

}  // namespace ulpscope
