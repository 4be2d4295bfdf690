#include "device/cuda/ptx_module.h"

#include <map>

#include "device/cuda/cuda_kernels.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "support/hash.h"

namespace ulpscope {
namespace {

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

  LaunchResult run(const Launch& launch) override { return machines_.at(launch.entry).run(launch); }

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
