#include "tests/routine/generated_kernels.h"

#include <fmt/core.h>

#include "src/program/routine/reader.h"
#include "src/program/routine/sources.h"
#include "src/targets/recipe.h"
#include "support/context.h"
#include "support/parallel.h"
#include "tests/harness.h"
#include "tests/model/trials.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

constexpr unsigned blocks = 2;
constexpr unsigned threads = 96;

const Format& format_of_kernel(std::uint64_t seed) { return seed % 3 == 0 ? f64 : f32; }

/// In these, {0}, {1} and {2} are variables, {3} is an operator and {4} a small number.
constexpr std::array exchanges{
    "tile[t] = {0} * {1}; __syncthreads(); {2} = {2} {3} tile[(t * 7 + {4}) % 96]; "
    "__syncthreads();",
    "tile[t] = {0}; __syncthreads(); for (int k = 0; k < n + {4}; ++k) {1} += tile[(t + k) % 96] * "
    "{2}; __syncthreads();",
    "tile[t] = {0} * {1}; for (int gap = 64; gap > 0; gap /= 2) {{ __syncthreads(); if (t < gap && "
    "t + gap < 96) tile[t] += tile[t + gap]; }} __syncthreads(); {2} = {2} * {0} {3} tile[0]; "
    "__syncthreads();",
    "{0} = {0} * {1}; for (int gap = 16; gap > 0; gap /= 2) {0} += __shfl_xor_sync(~0u, {0}, gap);",
    "{0} = {1} * {2} {3} __shfl_down_sync(~0u, {0} * {1}, {4}, 16);",
    "for (int gap = 1; gap < 32; gap *= 2) {{ const Operand up = __shfl_up_sync(~0u, {0}, gap); if "
    "(t % 32 >= gap) {0} += up * {1}; }}",
    "{0} = {0} {3} {1} * __shfl_sync(~0u, {2}, (t + {4}) % 32);",
    "{0} += {1} * __popc(__ballot_sync(~0u, {2} < {1}));",
    "if (t % 32 < 16) {{ {0} = {1} * {0} {3} __shfl_xor_sync(0xffff, {2}, {4}); }} else {{ {0} -= "
    "{1} * {2}; }}",
    "if (__syncthreads_count({0} > {1}) % 2 == 0) {2} = {2} * {0} {3} {1};",
    "tile[t] = {0}; __syncwarp(); {1} = {1} * {2} {3} tile[t ^ {4}] * {0}; __syncthreads();",
    "for (int k = 0; k < t % 5 + n; ++k) {{ {0} = {0} * Operand(0.25) {3} {1}; if ({0} > {2}) "
    "break; }}"};

}  // namespace

std::string generated_kernel(std::uint64_t seed) {
  Random random(seed, 2);
  const auto variable = [&] { return "abcd"[random.between(0, 3)]; };
  std::string body;
  for (int stage = 0, count = random.between(3, 6); stage < count; ++stage) {
    const std::array names{variable(), variable(), variable()};
    // Every kernel begins with shared memory, and goes on with a shuffle.
    const int kind = std::array{random.between(0, 2), random.between(3, 6),
                                random.between(0, exchanges.size() - 1)}[std::min(stage, 2)];
    const char sign = "+-*"[random.between(0, 2)];
    body += "  " +
            fmt::format(fmt::runtime(exchanges[kind]), names[0], names[1], names[2], sign,
                        random.between(1, 15)) +
            "\n";
    if (random.coin()) {
      // The last step keeps an overflow or a NaN from spreading to every result.
      body += fmt::format(
          "  {{ Operand result; {}; {} = fabs(result) < 9 ? result : Operand(1.25); }}\n",
          random_statement(8 * seed + stage, format_of_kernel(seed)), names[0]);
    }
  }
  return fmt::format(
      "using f64 = double;\nusing Operand = {};\n"
      "__global__ void generated(const Operand* x, Operand* y, int n) {{\n"
      "  __shared__ Operand tile[96];\n  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + "
      "t;\n"
      "  Operand a = x[4 * i], b = x[4 * i + 1], c = x[4 * i + 2], d = x[4 * i + 3];\n{}"
      "  y[4 * i] = a; y[4 * i + 1] = b; y[4 * i + 2] = c; y[4 * i + 3] = d;\n}}\n",
      format_of_kernel(seed) == f32 ? "float" : "double", body);
}

std::vector<KernelResults> run_generated_kernels(const std::string& target,
                                                 std::uint64_t first_seed, std::size_t count) {
  current_context().worker = build_folder() / "ulpscope";
  const TargetRecipe recipe = recipe_for(target, {});
  const auto opened = recipe.open();
  std::vector<KernelResults> all(count);
  run_in_parallel(count, 0, [&](std::size_t number) {
    const std::uint64_t seed = first_seed + number;
    const Format& format = format_of_kernel(seed);
    const UserFunction user{"generated", "generated.cu", generated_kernel(seed)};
    const Routine code = recipe.is_cpu() ? routine::read_routine(user, {})->code
                                         : Routine{routine::kernel_source(user)};
    BitArray x(format, 4 * blocks * threads);
    BitArray y = x;
    Random random(seed, 3);
    for (std::size_t index = 0; index < x.size(); ++index) {
      x.set(index, encode(format, from_double(3 * random.fraction() - 1)));
    }
    const auto result = opened->compile_routine(code)->run(
        {.entry = "",
         .grid = {blocks},
         .block = {threads},
         .arguments = {argument::input(x.bytes()), argument::output(y.bytes()),
                       argument::number(5)}});
    for (std::size_t index = 0; index < y.size(); ++index) {
      all[number].bits.push_back(decode(format, y[index]).is_nan() ? ~Bits{0} : y[index]);
      all[number].is_uncertain.push_back(
          !result.uncertain_bytes.empty() && !result.uncertain_bytes[1].empty() &&
          result.uncertain_bytes[1][index * format.storage_bytes()] != 0);
    }
  });
  return all;
}

}  // namespace ulpscope::test
