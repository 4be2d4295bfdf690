// Usage: tensor_recordings FOLDER GPU. Records a few adversarial cases of each floating-point form
// on the first GPU, in files named like h100_wgmma_e4m3_f32.txt.
#include <fmt/core.h>

#include "device/cuda/cuda_mma.h"
#include "support/files.h"
#include "vectors/mma_cases.h"
#include "vectors/mma_file.h"

int main(int argc, char** argv) try {
  using namespace ulpscope;
  if (argc != 3) {
    fmt::print(stderr, "usage: tensor_recordings FOLDER GPU\n");
    return 2;
  }
  const Gpu& gpu = Gpu::open(0);
  for (const MmaForm& form : cuda_mma_forms(gpu.capability())) {
    if (form.input->is_integer() || form.rounding != Rounding::nearest) {
      continue;
    }
    const auto cases = adversarial_mma_cases(form, 1, 0, 36);
    const auto results = open_cuda_mma(gpu, form, gpu.capability())(cases);
    std::string text;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      text += mma_line(form, cases[index], results[index]);
    }
    write_file(fmt::format("{}/{}_{}_{}_{}.txt", argv[1], argv[2],
                           form.instruction == Instruction::wgmma ? "wgmma" : "mma",
                           form.input->name, form.accumulator->name),
               text);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
