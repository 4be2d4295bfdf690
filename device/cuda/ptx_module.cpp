#include "device/cuda/ptx_module.h"

#include <map>
#include <numeric>

#include "device/cuda/cuda_kernels.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "support/hash.h"

namespace ulpscope {
namespace {

class PtxModule : public Module {
 public:
  PtxModule(std::string_view text, const std::vector<Kernel>& kernels, ptx::Contraction contraction,
            ptx::Doubts for_built_ins)
      : digest_(fingerprint(text)) {
    const auto unit = ptx::parse(text);
    for (const Kernel& kernel : kernels) {
      if (const auto symbol = cuda_symbol(kernel); !machines_.contains(symbol)) {
        const bool is_built_in = !kernel.user && kernel.statement.empty();
        machines_.emplace(symbol, ptx::assemble(ptx::lower(unit, symbol), contraction,
                                                is_built_in ? for_built_ins : ptx::Doubts::marked));
      }
    }
  }

  KernelOutput run(const Kernel& kernel, const Cases& cases, bool /*with_flags*/) override {
    KernelOutput output{BitArray(*kernel.result, cases.size() * kernel.results), {}};
    const bool may_give_up = kernel.patience_seconds != 0;
    output.endings.resize(may_give_up ? cases.size() : 0);
    const ptx::Machine::Patience patience{kernel.patience_seconds, output.endings};
    output.uncertain = machine_for(kernel).run(cases.size(), cases.bytes(), output.results.bytes(),
                                               answer_limit(), may_give_up ? &patience : nullptr);
    return output;
  }

  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) override {
    std::iota(results.begin(), results.end(), first);
    machine_for(kernel).run(results.size(), std::as_bytes(results), std::as_writable_bytes(results),
                            answer_limit());
  }

  std::string code_digest() override { return digest_; }

  bool may_be_uncertain(const Kernel& kernel) const override {
    return machine_for(kernel).has_doubts();
  }

 private:
  const ptx::Machine& machine_for(const Kernel& kernel) const {
    return machines_.at(cuda_symbol(kernel));
  }

  std::string digest_;
  std::map<std::string, ptx::Machine> machines_;
};

}  // namespace

std::unique_ptr<Module> load_ptx(std::string_view text, const std::vector<Kernel>& kernels,
                                 ptx::Contraction contraction, ptx::Doubts for_built_ins) {
  return std::make_unique<PtxModule>(text, kernels, contraction, for_built_ins);
}

}  // namespace ulpscope
