#include "device/cuda/routine_code.h"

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
    throw Error("the file declares it, and does not define it");
  }
  return found->second.initial.front().name;
}

std::unique_ptr<Executable> routine_on_model(std::string_view ptx, ptx::Contraction contraction) {
  const auto unit = ptx::parse(ptx);
  return std::make_unique<ModelledRoutine>(
      ptx::assemble(ptx::lower(unit, pointed_function(unit, routine_entry)), contraction));
}

std::unique_ptr<Executable> routine_on_gpu(std::string_view ptx, std::unique_ptr<Executable> code) {
  return std::make_unique<RoutineOnGpu>(ptx::parse(ptx), std::move(code));
}

}  // namespace ulpscope
