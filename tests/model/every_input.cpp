#include "tests/model/every_input.h"

#include <fmt/core.h>

#include <atomic>

#include "src/targets/operation_build.h"
#include "support/parallel.h"
#include "support/text.h"
#include "tests/surroundings.h"

namespace ulpscope::test {

EveryInput run_every_input(const Kernel& kernel, const std::vector<std::string>& targets) {
  std::vector<std::unique_ptr<Module>> modules;
  for (const auto& target : targets) {
    const auto spec = parse_target(target);
    modules.push_back(open_target(spec)->compile({kernel}));
  }
  constexpr std::uint32_t piece = max_consecutive - 1;
  std::atomic<std::uint64_t> bit_sum = 0;
  std::atomic<std::uint64_t> differing = 0;
  run_in_parallel((std::uint64_t{1} << 32) / piece, 0, [&](std::size_t task) {
    thread_local std::vector<std::uint32_t> first(piece);
    thread_local std::vector<std::uint32_t> second(piece);
    modules.front()->run_consecutive(kernel, task * piece, first);
    std::uint64_t sum = 0;
    for (const auto bits : first) {
      sum += (bits & 0x7fffffff) > 0x7f800000 ? 0 : bits;
    }
    bit_sum += sum;
    if (modules.size() > 1) {
      modules.back()->run_consecutive(kernel, task * piece, second);
      for (std::size_t index = first == second ? piece : 0; index < piece; ++index) {
        differing += first[index] != second[index] ? 1 : 0;
      }
    }
  });
  return {bit_sum, differing, modules.front()->may_be_uncertain(kernel)};
}

std::vector<PublishedSum> published_sums() {
  std::vector<PublishedSum> sums;
  for (const auto& row : csv_rows(public_data("h100/approx-instructions.csv"))) {
    const auto statement = fmt::format(R"(asm("{} %0, %1;" : "=f"(result) : "f"(a)))", row[0]);
    sums.push_back({"default",
                    {.operation = join(split(row[0], "."), "_"),
                     .operand = &f32,
                     .result = &f32,
                     .arity = 1,
                     .statement = statement},
                    std::stoull(row[1], nullptr, 16)});
  }
  for (const auto& row : csv_rows(public_data("h100/sweeps.csv"))) {
    sums.push_back(
        {row[1], kernel_for({find_operation(row[0]), &f32}), std::stoull(row[6], nullptr, 16)});
  }
  return sums;
}

}  // namespace ulpscope::test
