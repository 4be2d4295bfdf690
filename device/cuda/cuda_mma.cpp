#include "device/cuda/cuda_mma.h"

#include <fmt/core.h>

#include <memory>

#include "device/cuda/cuda_context.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "device/model/tensor_core.h"

namespace ulpscope {
namespace {

std::string ptx_type(const Format& format) {
  return format.encoding == Encoding::signed_integer ? fmt::format("s{}", format.width)
                                                     : std::string(format.name);
}

constexpr std::size_t words_per_row = 4;

Word* pack_row(const MmaForm& form, std::span<const Word> elements, Word* row) {
  const auto width = static_cast<std::size_t>(form.input->width);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    row[index * width / 64] |= elements[index] << (index * width % 64);
  }
  return row + words_per_row;
}

/// Launches kernels/cuda_mma.cu.
std::vector<Word> run_mma(Executable& code, const MmaForm& form, const MmaCases& cases) {
  constexpr std::size_t cases_per_block = 8;
  const std::size_t blocks = (cases.size() + cases_per_block - 1) / cases_per_block;
  const std::uint64_t steps_per_case = cases.length() / form.length();
  std::vector<Word> sums(blocks * cases_per_block);
  std::vector<Word> steps(sums.size() * steps_per_case * 2 * words_per_row);
  Word* row = steps.data();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    for (std::size_t first = 0; first < cases.length(); first += form.length()) {
      row = pack_row(form, cases[index].subspan(first, form.length()), row);
      row = pack_row(form, cases[index].subspan(cases.length() + first, form.length()), row);
    }
    sums[index] = cases[index].back();
  }
  std::vector<Word> results(sums.size());
  code.run({.entry = "mma",
            .grid = Dimensions::of(blocks),
            .block = {form.instruction == Instruction::wgmma ? 128U : 32U},
            .arguments = {argument::number(steps_per_case),
                          argument::input(std::as_bytes(std::span(steps)), &u64),
                          argument::input(std::as_bytes(std::span(sums)), &u64),
                          argument::output(std::as_writable_bytes(std::span(results)), &u64)}});
  results.resize(cases.size());
  return results;
}

}  // namespace

std::vector<MmaForm> cuda_mma_forms(int capability) {
  // mma.sync carries forward from the nearest modelled capability; wgmma is on 9.0 alone. The
  // shapes of 7.0 and tcgen05 have no kernel.
  int nearest = 0;
  for (const TensorCore& row : all_tensor_cores()) {
    nearest = row.capability <= capability && row.capability >= 75 ? row.capability : nearest;
  }
  std::vector<MmaForm> forms;
  for (const TensorCore& row : all_tensor_cores()) {
    if (row.capability == nearest &&
        (row.form.instruction == Instruction::mma_sync ||
         (row.form.instruction == Instruction::wgmma && capability == nearest))) {
      forms.push_back(row.form);
    }
  }
  return forms;
}

bool nvrtc_knows(const MmaForm& form) {
  if (form.instruction == Instruction::wgmma) {
    return nvrtc::release().first >= 12;
  }
  return (*form.input != e4m3 && *form.input != e5m2) ||
         nvrtc::release() >= std::pair(12, *form.accumulator == f16 ? 8 : 4);
}

std::vector<std::string> mma_options(int capability, Instruction instruction) {
  auto options = nvrtc::options_for(capability, {});
  options.back() += instruction == Instruction::wgmma ? "a" : "";
  return options;
}

std::string mma_definitions(const MmaForm& form, int shapes_of) {
  const auto types =
      fmt::format("{}.{}.{}.{}", form.saturates ? ".satfinite" : "", ptx_type(*form.accumulator),
                  ptx_type(*form.input), ptx_type(*form.input));
  const bool is_integer = form.input->is_integer();
  std::string text = *form.accumulator == f16 ? "#define MMA_F16_ACCUMULATOR\n" : "";
  if (form.instruction == Instruction::wgmma) {
    // Add to d; then, where the type has them, leave the signs of a and b and the layout of b.
    std::string immediates = is_integer ? "1" : "1, 1, 1";
    if (form.input->width == 16) {
      immediates += ", 0";
    }
    return text + fmt::format(
                      "#define MMA \"wgmma.mma_async.sync.aligned.m64n8k{}{}\"\n"
                      "#define MMA_WARPGROUP \"{}\"\n",
                      form.length(), types, immediates);
  }
  auto shape = fmt::format("m16n8k{}.row.col", form.length());
  if (*form.input == f64) {
    constexpr std::array roundings{"rn", "rz", "rp", "rm"};
    shape = fmt::format("m8n8k4.row.col.{}", roundings.at(static_cast<std::size_t>(form.rounding)));
    text += "#define MMA_F64\n";
  } else if (shapes_of < 80) {
    shape = fmt::format("m{}n8k{}.row.col", is_integer ? 8 : 16, form.length() / 2);
    text += is_integer ? "#define MMA_HALF_ROWS\n#define MMA_INTEGER\n" : "#define MMA_HALF_ROWS\n";
  }
  return text + fmt::format("#define MMA \"mma.sync.aligned.{}{}.{}\"\n", shape, types,
                            ptx_type(*form.accumulator));
}

std::string compile_mma(const MmaForm& form, int capability, int shapes_of) {
  return nvrtc::compile(
      {embedded_file("cuda_mma.cu"), {"mma_form.inc", mma_definitions(form, shapes_of)}},
      mma_options(capability, form.instruction));
}

MmaUnit open_cuda_mma(const Gpu& gpu, const MmaForm& form, int shapes_of) {
  const auto cubin = compile_mma(form, gpu.capability(), shapes_of);
  const std::shared_ptr code = open_cuda_here(gpu.number())->load(cubin);
  return [code, form](const MmaCases& cases) { return run_mma(*code, form, cases); };
}

}  // namespace ulpscope
