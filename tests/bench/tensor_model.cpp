// The model's speed on 16-term dot products, beside the exact reference and a plain float loop.
#include <fmt/core.h>

#include <atomic>

#include "device/model/tensor_core.h"
#include "src/judge/exact_dot.h"
#include "support/parallel.h"
#include "tests/bench/timing.h"
#include "vectors/mma_cases.h"

namespace {

using namespace ulpscope;

template <class Dot>
void measure(const std::string& name, const MmaCases& cases, const Dot& dot) {
  constexpr std::size_t passes_per_thread = 100;
  fmt::print("{:<28}", name);
  for (const unsigned threads : {1U, available_cores()}) {
    std::atomic<Word> checksum = 0;
    const double seconds = seconds_for([&] {
      run_in_parallel(passes_per_thread * threads, threads, [&](std::size_t /*pass*/) {
        Word sum = 0;
        for (std::size_t index = 0; index < cases.size(); ++index) {
          sum += dot(cases[index]);
        }
        checksum += sum;
      });
    });
    fmt::print("{:8.1f} million a second on {:2} threads",
               static_cast<double>(passes_per_thread * threads * cases.size()) / seconds / 1e6,
               threads);
  }
  fmt::print("\n");
}

}  // namespace

int main() {
  const MmaForm form{Instruction::mma_sync, &f16, &f32};
  const auto cases = adversarial_mma_cases(form, 1, 0, 18000);
  for (const int capability : {70, 80, 90}) {
    const Datapath& path = find_tensor_core(capability, form)->path;
    measure(fmt::format("sm_{}, f16 into f32", capability), cases,
            [&](std::span<const Word> operands) { return model_dot(form, path, operands); });
  }
  measure("exact reference", cases,
          [&](std::span<const Word> operands) { return exact_dot(form, operands).rounded; });
  measure("float loop, not decoding", cases, [&](std::span<const Word> operands) {
    float sum = 0;
    for (std::size_t index = 0; index < form.length(); ++index) {
      sum += static_cast<float>(static_cast<int>(operands[index])) *
             static_cast<float>(static_cast<int>(operands[form.length() + index]));
    }
    return static_cast<Word>(sum);
  });
}
