#include "device/ptx/temporaries.h"

#include "device/ptx/flow.h"

namespace ulpscope::ptx {

std::vector<std::optional<std::size_t>> last_uses_of_temporaries(const Program& program) {
  std::vector<std::size_t> stretches;
  std::size_t stretch = 0;
  for (const Step& step : program.steps) {
    stretch += step.op == "label" || step.waits_for_others() ? 1 : 0;
    stretches.push_back(stretch);
    stretch += step.op == "branch" || step.waits_for_others() ? 1 : 0;
  }
  const Flow flow(program);
  std::vector<std::optional<std::size_t>> last_uses(program.registers.size());
  for (Register value = 0; value < last_uses.size(); ++value) {
    const auto& writers = flow.writers(value);
    const auto& readers = flow.readers(value);
    if (writers.size() == 1 && !readers.empty() && readers.front() > writers[0] &&
        stretches[readers.back()] == stretches[writers[0]]) {
      last_uses[value] = readers.back();
    }
  }
  return last_uses;
}

}  // namespace ulpscope::ptx
