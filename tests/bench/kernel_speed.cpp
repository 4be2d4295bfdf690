// Thread-instructions a second that the model of 9.0 runs on one core, beside the same kernel
// translated for the CPU. A thread-instruction is one instruction of the PTX in one thread.
#include <fmt/core.h>

#include "device/cuda/file_compiler.h"
#include "src/program/routine/reader.h"
#include "src/targets/recipe.h"
#include "support/text.h"
#include "tests/bench/timing.h"

namespace {

using namespace ulpscope;

constexpr unsigned blocks = 16;
constexpr unsigned threads = 256;

/// Those from the loop's label to its last branch.
std::size_t instructions_in_loop(const Routine& code) {
  const auto lines = split(cuda_files::compile(code.for_gpu, 90, {}, nvrtc::Product::ptx), "\n");
  std::map<std::string, std::size_t> labels;
  std::size_t count = 0;
  for (const auto& line : lines) {
    const auto words = split(line, " \t;:");
    if (words.empty()) {
      continue;
    }
    if (line.ends_with(':')) {
      labels[words[0]] = count;
    }
    count += line.ends_with(';') && !words[0].starts_with('.') ? 1 : 0;
    if (line.ends_with(';') && labels.contains(words.back())) {
      return count - labels[words.back()];
    }
  }
  throw Error("the kernel has no loop");
}

void measure(const char* name, const char* body, int rounds) {
  const auto source = fmt::format(
      "__global__ void loop(float* y, int n) {{\n  __shared__ float tile[256];\n"
      "  const int t = threadIdx.x;\n  float a = t, b = y[0];\n#pragma unroll 1\n"
      "  for (int k = 0; k < n; ++k) {{ {} }}\n  y[1 + blockIdx.x * blockDim.x + t] = a;\n}}\n",
      body);
  const Routine code = routine::read_routine({"loop", "loop.cu", source}, {})->code;
  const double instructions =
      static_cast<double>(instructions_in_loop(code)) * rounds * blocks * threads;
  fmt::print("| {} |", name);
  for (const char* target : {"sm_90", "host:fma"}) {
    const auto executable = recipe_for(target, {}).open()->compile_routine(code);
    std::vector<float> y(1 + blocks * threads, 0.5F);
    const Launch launch{.entry = "",
                        .grid = {blocks},
                        .block = {threads},
                        .arguments = {argument::input_output(std::as_writable_bytes(std::span(y))),
                                      argument::number(rounds)}};
    executable->run(launch);
    fmt::print(" {:.0f} |", instructions / seconds_for([&] { executable->run(launch); }) / 1e6);
  }
  fmt::print("\n");
}

}  // namespace

int main() {
  fmt::print("| Loop | `sm_90`, millions a second | `host:fma` |\n|---|---|---|\n");
  measure("one FMA", "a = a * b + 1;", 100000);
  measure("eight FMAs", "for (int j = 0; j < 8; ++j) a = a * b + 1;", 30000);
  measure(
      "shared memory and barriers",
      "tile[t] = a; __syncthreads(); a = a * b + tile[(t * 5 + k) & 255] * 0.25f; __syncthreads();",
      5000);
}
