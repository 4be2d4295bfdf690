#include "device/cuda/routine_code.h"

#include "device/cuda/settled_ptx.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "device/ptx/symbols.h"
#include "device/routine.h"

namespace ulpscope {
namespace {

class ModelledRoutine : public Executable {
 public:
  explicit ModelledRoutine(ptx::Program program) : machine_(std::move(program)) {}

  LaunchResult run(const Launch& launch) override { return machine_.run(launch); }

 private:
  ptx::Machine machine_;
};

/// Gives the kernel and the variables of a launch the names that this build has for them.
class RoutineOnGpu : public Executable {
 public:
  RoutineOnGpu(const ptx::Unit& unit, std::unique_ptr<Executable> code)
      : entry_(pointed_function(unit, routine_entry)), code_(std::move(code)) {
    for (const auto& [symbol, variable] : unit.variables) {
      symbols_.emplace(ptx::source_name(symbol), symbol);
    }
  }

  LaunchResult run(const Launch& launch) override {
    Launch named = launch;
    named.entry = entry_;
    for (Argument& one : named.arguments) {
      if (const auto found = symbols_.find(one.variable); found != symbols_.end()) {
        one.variable = found->second;
      }
    }
    return code_->run(named);
  }

 private:
  std::string entry_;
  std::unique_ptr<Executable> code_;
  std::map<std::string, std::string> symbols_;
};

}  // namespace

std::string pointed_function(const ptx::Unit& unit, const std::string& variable) {
  const auto found = unit.variables.find(variable);
  if (found == unit.variables.end() || found->second.initial.empty() ||
      !unit.functions.contains(found->second.initial.front().name)) {
    throw Error("it is virtual, or the files declare it and do not define it");
  }
  return found->second.initial.front().name;
}

std::unique_ptr<Executable> routine_on_model(const std::string& ptx, ptx::Contraction contraction,
                                             const Assembler& machine_code_of) {
  const auto assembled = [&](const std::string& text) {
    const auto unit = ptx::parse(text);
    return ptx::assemble(ptx::lower(unit, pointed_function(unit, routine_entry),
                                    {.heap_bytes = heap_bytes_for(unit)}),
                         contraction, ptx::Doubts::wide);
  };
  auto program = assembled(ptx);
  const auto of_entry = [&, entry = pointed_function(ptx::parse(ptx), routine_entry)](
                            const std::string& text) { return machine_code_of(text, entry); };
  const auto settled = machine_code_of ? settled_ptx(ptx, program, of_entry) : std::nullopt;
  return std::make_unique<ModelledRoutine>(settled ? assembled(*settled) : std::move(program));
}

std::size_t heap_bytes_for(const ptx::Unit& unit) {
  constexpr std::size_t as_on_a_gpu = 8 << 20;
  return unit.variables.contains(called_function) ? as_on_a_gpu : 0;
}

std::unique_ptr<Executable> routine_on_gpu(std::string_view ptx, std::unique_ptr<Executable> code) {
  return std::make_unique<RoutineOnGpu>(ptx::parse(ptx), std::move(code));
}

}  // namespace ulpscope
