#include "device/cuda/ptx_module.h"

#include <map>

#include "device/cuda/cuda_kernels.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "support/hash.h"

namespace ulpscope {
namespace {

static_assert(ptx::threads_per_block == case_block);

/// The machine has a thread for each case and the parameters of a `Kernel`, and nothing else.
void require_launch_over_cases(const Launch& launch) {
  const auto& arguments = launch.arguments;
  if (launch.block != Dimensions{case_block} ||
      launch.grid != Dimensions::of((launch.cases + case_block - 1) / case_block) ||
      launch.shared_bytes != 0 || arguments.size() != 3 ||
      arguments[0].kind != ArgumentKind::number || arguments[0].number != launch.cases ||
      !arguments[1].is_array() || arguments[1].is_returned() ||
      arguments[2].kind != ArgumentKind::output) {
    throw Error("a model runs {} only with a thread for each case", launch.entry);
  }
}

class PtxExecutable : public Executable {
 public:
  PtxExecutable(std::string_view text, const std::vector<Kernel>& kernels,
                ptx::Contraction contraction, ptx::Doubts for_built_ins) {
    const auto unit = ptx::parse(text);
    for (const Kernel& kernel : kernels) {
      if (const auto symbol = cuda_symbol(kernel); !machines_.contains(symbol)) {
        const bool is_built_in = !kernel.user && kernel.statement.empty();
        machines_.emplace(symbol, ptx::assemble(ptx::lower(unit, symbol), contraction,
                                                is_built_in ? for_built_ins : ptx::Doubts::marked));
      }
    }
  }

  LaunchResult run(const Launch& launch) override {
    require_launch_over_cases(launch);
    const Argument& operands = launch.arguments[1];
    operands.write_if_counting();
    LaunchResult result;
    const bool may_give_up = launch.patience_seconds != 0;
    result.endings.resize(may_give_up ? launch.cases : 0);
    const ptx::Machine::Patience patience{launch.patience_seconds, result.endings};
    result.uncertain = machines_.at(launch.entry)
                           .run(launch.cases, operands.bytes, launch.arguments[2].bytes,
                                launch.limit_or(answer_limit()), may_give_up ? &patience : nullptr);
    return result;
  }

  bool may_be_uncertain(const std::string& entry) const override {
    return machines_.at(entry).has_doubts();
  }

 private:
  std::map<std::string, ptx::Machine> machines_;
};

}  // namespace

std::unique_ptr<Module> load_ptx(std::string_view text, const std::vector<Kernel>& kernels,
                                 ptx::Contraction contraction, ptx::Doubts for_built_ins) {
  return std::make_unique<Module>(
      std::make_unique<PtxExecutable>(text, kernels, contraction, for_built_ins), cuda_symbol,
      fingerprint(text));
}

}  // namespace ulpscope
