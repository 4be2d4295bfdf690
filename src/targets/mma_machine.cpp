#include "src/targets/mma_machine.h"

#include "device/cuda/cuda_mma.h"
#include "device/cuda/gpu_description.h"
#include "device/cuda/nvrtc.h"
#include "device/model/tensor_core.h"
#include "support/error.h"

namespace ulpscope {

MmaMachine modelled_machine(int capability) {
  MmaMachine machine{model_description(capability), capability};
  for (const TensorCore& row : all_tensor_cores()) {
    if (row.capability == capability) {
      machine.forms.push_back(row.form);
    }
  }
  machine.open = [capability](const MmaForm& form) {
    return modelled_unit(form, find_tensor_core(capability, form)->path);
  };
  return machine;
}

MmaMachine real_machine(int number) {
  const Gpu& gpu = Gpu::open(number);
  const int capability = gpu.capability();
  auto command = mma_options(capability, Instruction::mma_sync);
  command.insert(command.begin(), {"nvrtc", "cuda_mma.cu"});
  MmaMachine machine{gpu_description(gpu, nvrtc::version(), command), capability,
                     cuda_mma_forms(capability)};
  std::erase_if(machine.forms, std::not_fn(nvrtc_knows));
  if (machine.forms.empty()) {
    throw Error("mma is measured on compute capability 7.5 and later, and this GPU has {}",
                capability_name(capability));
  }
  machine.open = [&gpu](const MmaForm& form) { return open_cuda_mma(gpu, form, gpu.capability()); };
  return machine;
}

}  // namespace ulpscope
