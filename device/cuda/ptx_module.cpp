#include "device/cuda/ptx_module.h"

#include <map>
#include <numeric>

#include "device/cuda/cuda_kernels.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"

namespace ulpscope {
namespace {

class PtxModule : public Module {
 public:
  PtxModule(const ptx::Unit& unit, const std::vector<Kernel>& kernels, ptx::Contraction contraction,
            ptx::Doubts for_built_ins) {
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
    output.uncertain = machine_for(kernel).run(cases.size(), cases.bytes(), output.results.bytes(),
                                               answer_limit());
    return output;
  }

  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) override {
    std::iota(results.begin(), results.end(), first);
    machine_for(kernel).run(results.size(), std::as_bytes(results), std::as_writable_bytes(results),
                            answer_limit());
  }

  bool may_be_uncertain(const Kernel& kernel) const override {
    return machine_for(kernel).has_doubts();
  }

 private:
  const ptx::Machine& machine_for(const Kernel& kernel) const {
    return machines_.at(cuda_symbol(kernel));
  }

  std::map<std::string, ptx::Machine> machines_;
};

}  // namespace

std::unique_ptr<Module> load_ptx(std::string_view text, const std::vector<Kernel>& kernels,
                                 ptx::Contraction contraction, ptx::Doubts for_built_ins) {
  return std::make_unique<PtxModule>(ptx::parse(text), kernels, contraction, for_built_ins);
}

}  // namespace ulpscope
