#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/ptx/assembler.h"
#include "device/ptx/flow.h"
#include "device/ptx/instructions.h"

namespace ulpscope::ptx {
namespace {

std::uint64_t value_of(const Program& program, const Step& step, const Instruction& instruction) {
  std::array<std::uint64_t, 5> values{};
  LaneOperands operands{&step, reinterpret_cast<std::byte*>(&values.back())};
  for (std::size_t position = 0; position < step.in.size(); ++position) {
    values[position] = *program.registers[step.in[position]].constant;
    operands.in[position] = reinterpret_cast<const std::byte*>(&values[position]);
  }
  execute(instruction, operands, {0, 1});
  return values.back();
}

/// ptxas has no way to work these out, so what follows from them is no constant to it.
bool is_left_to_run(const Step& step) {
  constexpr std::array ops{"fma", "div", "rcp", "sqrt", "copysign"};
  return step.type.format != nullptr && std::ranges::count(ops, step.op) != 0;
}

class Folder {
 public:
  Folder(Program& program, Folding folding)
      : program_(program), folding_(folding), flow_(program), stand_in_(program.registers.size()) {
    std::iota(stand_in_.begin(), stand_in_.end(), 0);
  }

  void run() {
    for (std::size_t place = 0; place < program_.steps.size(); ++place) {
      Step& step = program_.steps[place];
      std::ranges::transform(step.in, step.in.begin(),
                             [&](Register value) { return stand_in_[value]; });
      const bool is_floating = step.type.format != nullptr || step.from.format != nullptr;
      if (const Instruction* instruction = find_instruction(step);
          instruction != nullptr && (folding_ == Folding::all || !is_floating)) {
        fold(step, *instruction);
      }
      if (step.op == "mov" && flow_.writers(step.out).size() == 1 &&
          stays_the_same(step.in[0], place)) {
        stand_in_[step.out] = step.in[0];
      }
    }
  }

 private:
  std::optional<std::uint64_t> constant(Register value) const {
    return program_.registers[value].constant;
  }

  /// In a loop, the source of a copy may be written again while the copy is still wanted.
  bool stays_the_same(Register value, std::size_t place) const {
    return constant(value) || (!flow_.is_in_loop(place) && (flow_.writers(value).empty() ||
                                                            flow_.writers(value).back() < place));
  }

  void become_copy(Step& step, Register source) const {
    step = {.op = "mov",
            .type = program_.registers[step.out].is_wide ? word64 : word32,
            .out = step.out,
            .in = {source},
            .line = step.line};
  }

  void fold(Step& step, const Instruction& instruction) {
    if (step.op != "mov" && !is_left_to_run(step) &&
        std::ranges::all_of(step.in, [&](Register value) { return constant(value).has_value(); })) {
      const Instruction* folding =
          step.op.starts_with("mufu.") ? find_instruction(as_folded(step)) : &instruction;
      if (folding != nullptr) {
        become_copy(step,
                    program_.add_register(folding->gives_wide, value_of(program_, step, *folding)));
      }
    } else if (step.op == "selp" && constant(step.in[2])) {
      become_copy(step, step.in[*constant(step.in[2]) != 0 ? 0 : 1]);
    } else if (step.op == "mul" && !step.states_rounding) {
      drop_unit_factor(step);
    }
  }

  void drop_unit_factor(Step& step) const {
    for (const std::size_t position : {0, 1}) {
      const double factor =
          to_double(decode(*step.type.format, constant(step.in[position]).value_or(0)));
      const Register other = step.in[1 - position];
      if (factor == 1 && !step.flushes) {
        return become_copy(step, other);
      }
      if (std::abs(factor) == 1) {
        step.op = factor == 1 ? "canonical" : "neg";
        step.in = {other};
        return;
      }
    }
  }

  Program& program_;
  Folding folding_;
  const Flow flow_;
  std::vector<Register> stand_in_;
};

void drop_unreached(Program& program) {
  const auto reached = Flow(program).reached();
  std::vector<Step> kept;
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    Step& step = program.steps[place];
    if (reached[place] || step.op == "label") {
      kept.push_back(std::move(step));
    }
  }
  program.steps = std::move(kept);
}

bool has_effect(const Step& step) { return step.out == no_register || step.waits_for_others(); }

void drop_unread(Program& program) {
  const Flow flow(program);
  std::vector<bool> is_read(program.registers.size());
  std::vector<Register> pending;
  for (const Step& step : program.steps) {
    if (has_effect(step)) {
      pending.insert(pending.end(), step.in.begin(), step.in.end());
    }
  }
  while (!pending.empty()) {
    const Register value = pending.back();
    pending.pop_back();
    if (!is_read[value]) {
      is_read[value] = true;
      for (const auto writer : flow.writers(value)) {
        const auto& in = program.steps[writer].in;
        pending.insert(pending.end(), in.begin(), in.end());
      }
    }
  }
  std::erase_if(program.steps,
                [&](const Step& step) { return !has_effect(step) && !is_read[step.out]; });
}

}  // namespace

void simplify(Program& program, Folding folding) {
  // A branch that is decided can leave a register with one value, which may decide another.
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    Folder(program, folding).run();
    const auto before = program.steps.size();
    drop_unreached(program);
    if (program.steps.size() == before) {
      break;
    }
  }
  drop_unread(program);
}

void drop_idle_jumps(Program& program) {
  auto& steps = program.steps;
  std::vector<bool> is_idle(steps.size());
  std::set<std::uint64_t> targets;
  std::set<std::uint64_t> next_labels;
  for (std::size_t place = steps.size(); place-- > 0;) {
    const Step& step = steps[place];
    if (step.op == "label") {
      next_labels.insert(step.number);
      continue;
    }
    is_idle[place] = step.op == "branch" && (next_labels.contains(step.number) ||
                                             program.registers[step.in[0]].constant == 0U);
    if (!is_idle[place]) {
      next_labels.clear();
    }
    if (step.op == "branch" && !is_idle[place]) {
      targets.insert(step.number);
    }
  }
  std::vector<Step> kept;
  for (std::size_t place = 0; place < steps.size(); ++place) {
    if (steps[place].op == "label" ? targets.contains(steps[place].number) : !is_idle[place]) {
      kept.push_back(std::move(steps[place]));
    }
  }
  steps = std::move(kept);
}

}  // namespace ulpscope::ptx
