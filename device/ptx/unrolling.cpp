#include <algorithm>

#include "device/ptx/assembler.h"
#include "device/ptx/flow.h"
#include "device/ptx/insertions.h"
#include "device/ptx/instructions.h"

namespace ulpscope::ptx {
namespace {

/// For each register, whether its value can come from the launch or from memory.
std::vector<bool> known_only_at_run_time(const Program& program, const Flow& flow) {
  std::vector<bool> varies(program.registers.size());
  std::vector<Register> pending;
  std::ranges::transform(program.inputs, std::back_inserter(pending), &LaunchInput::value);
  for (const Step& step : program.steps) {
    pending.insert(pending.end(), step.op == "load" || step.waits_for_others() ? 1 : 0, step.out);
  }
  while (!pending.empty()) {
    const Register value = pending.back();
    pending.pop_back();
    if (value != no_register && !varies[value]) {
      varies[value] = true;
      for (const auto reader : flow.readers(value)) {
        pending.push_back(program.steps[reader].out);
      }
    }
  }
  return varies;
}

}  // namespace

void doubt_unrolled_constants(Program& program) {
  const Flow flow(program);
  const auto varies = known_only_at_run_time(program, flow);
  Insertions added(program);
  std::size_t counted_loop_start = program.steps.size();
  for (std::size_t place = program.steps.size(); place-- > 0;) {
    const Step& step = program.steps[place];
    if (step.op == "branch" && flow.is_in_loop(place) && !varies[step.in[0]]) {
      counted_loop_start = std::min(counted_loop_start, flow.place_of(step.number));
    }
    if (counted_loop_start <= place && find_instruction(as_folded(step)) != nullptr &&
        !varies[step.in[0]]) {
      added.add(place, {.op = "doubt",
                        .type = step.type,
                        .in = {added.compute(place, step), added.compute(place, as_folded(step))}});
    }
  }
  added.apply();
}

}  // namespace ulpscope::ptx
