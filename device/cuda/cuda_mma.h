#pragma once

#include <string>
#include <vector>

#include "device/cuda/gpu.h"
#include "device/mma_unit.h"

namespace ulpscope {

/// The forms that we can run on a GPU of that capability, which need not be a modelled one.
std::vector<MmaForm> cuda_mma_forms(int capability);

/// False where the NVRTC that is loaded is older than the instruction.
bool nvrtc_knows(const MmaForm& form);

/// NVRTC's options for the form's kernel.
std::vector<std::string> mma_options(int capability, Instruction instruction);

/// The machine code for `capability`, with the shapes that `shapes_of` has. Needs no GPU.
std::string compile_mma(const MmaForm& form, int capability, int shapes_of);

/// The real instruction. `shapes_of` is the GPU's capability, or an older one.
MmaUnit open_cuda_mma(const Gpu& gpu, const MmaForm& form, int shapes_of);

/// The macros that give a kernel the instruction of `form`, in the shapes of that capability.
std::string mma_definitions(const MmaForm& form, int shapes_of);

}  // namespace ulpscope
