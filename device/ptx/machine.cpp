#include "device/ptx/machine.h"

#include <algorithm>
#include <limits>

#include "device/cuda_only.h"
#include "device/ptx/flow.h"
#include "device/ptx/temporaries.h"

namespace ulpscope::ptx {
namespace {

const TensorCore& tensor_core_for(const Step& dot, int capability) {
  const Format* sum = dot.type.format != nullptr ? dot.type.format : &i32;
  const TensorCore* core = find_tensor_core(
      capability,
      {ulpscope::Instruction::mma_sync, dot.from.format, sum, dot.saturates, dot.rounding});
  if (core == nullptr) {
    throw Unfaithful("the model of sm_{} has no tensor cores that add {} products in {}",
                     capability, dot.from.format->name, sum->name);
  }
  return *core;
}

}  // namespace

Machine::Machine(Program program) : program_(std::move(program)) {
  using enum Action;
  static const std::map<std::string, Action> actions{{"load", load},
                                                     {"store", store},
                                                     {"branch", branch},
                                                     {"trap", trap},
                                                     {"doubt", doubt},
                                                     {"dot", dot},
                                                     {"unordered", unordered},
                                                     {"fence", nothing},
                                                     {"barrier", barrier},
                                                     {"serial.begin", serial_begin},
                                                     {"serial.end", serial_end},
                                                     {"warp.sync", warp_sync},
                                                     {"warp.shuffle", warp_shuffle},
                                                     {"warp.ballot", warp_ballot},
                                                     {"warp.active", warp_active}};
  const Flow flow(program_);
  std::vector<std::uint32_t> code_places;
  for (std::size_t place = 0; place < program_.steps.size(); ++place) {
    const Step& step = program_.steps[place];
    code_places.push_back(static_cast<std::uint32_t>(code_.size()));
    if (const auto action = actions.find(step.op); action != actions.end()) {
      code_.push_back(
          {action->second, place, nullptr,
           action->second == dot ? &tensor_core_for(step, program_.capability) : nullptr});
      has_cooperation_ = has_cooperation_ || action->second >= unordered;
    } else if (step.op != "label") {
      const Instruction* instruction = find_instruction(step);
      code_.push_back({instruction == nullptr ? call : compute, place, instruction});
    }
  }
  for (Bound& bound : code_) {
    if (bound.action == branch) {
      bound.target = code_places[flow.place_of(program_.steps[bound.step].number)];
    }
  }
  has_cooperation_ = has_cooperation_ || !program_.shared_objects.empty();
  lay_out_registers();
}

/// Temporaries take turns in a few slots, which so stay in the CPU's cache.
void Machine::lay_out_registers() {
  const auto last_uses = last_uses_of_temporaries(program_);
  slots_.assign(program_.registers.size(), std::numeric_limits<std::size_t>::max());
  std::array<std::vector<std::size_t>, 2> free_slots;
  std::map<std::pair<bool, std::uint64_t>, std::size_t> constants;
  const auto allocate = [&](Register value) {
    if (value == no_register || slots_[value] < frame_words_) {
      return;
    }
    const RegisterFacts& facts = program_.registers[value];
    auto& pool = free_slots[facts.is_wide ? 1 : 0];
    slots_[value] = frame_words_;
    if (facts.constant) {
      slots_[value] =
          constants.try_emplace({facts.is_wide, *facts.constant}, frame_words_).first->second;
    } else if (last_uses[value] && !pool.empty()) {
      slots_[value] = pool.back();
      pool.pop_back();
    }
    frame_words_ = std::max(frame_words_, slots_[value] + (facts.is_wide ? 2 : 1));
  };
  for (Bound& bound : code_) {
    const Step& step = program_.steps[bound.step];
    std::ranges::for_each(step.in, allocate);
    allocate(step.out);
    bound.must_preserve = step.out != no_register && !last_uses[step.out];
    for (const Register value : std::set(step.in.begin(), step.in.end())) {
      if (last_uses[value] == bound.step) {
        free_slots[program_.registers[value].is_wide ? 1 : 0].push_back(slots_[value]);
      }
    }
  }
}

bool Machine::has_doubts() const {
  return std::ranges::count(code_, Action::doubt, &Bound::action) != 0;
}

std::optional<std::size_t> Machine::offset_of(Register value, std::size_t register_bytes) const {
  return uses(value) ? std::optional(word_bytes(register_bytes) * slots_[value]) : std::nullopt;
}

}  // namespace ulpscope::ptx
