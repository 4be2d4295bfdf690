#include "src/targets/reference_target.h"

#include "reference/evaluate.h"

namespace ulpscope {
namespace {

class ReferenceModule : public Module {
 public:
  KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags) override {
    const auto answers =
        evaluate({find_operation(kernel.operation), kernel.operand, kernel.rounding}, cases);
    KernelOutput output{BitArray(*kernel.result, cases.size()), {}};
    for (std::size_t index = 0; index < cases.size(); ++index) {
      output.results.set(index, answers[index].rounded.bits);
      if (with_flags) {
        output.flags.push_back(answers[index].rounded.flags);
      }
    }
    return output;
  }
};

class ReferenceTarget : public Target {
 public:
  const TargetDescription& description() const override { return description_; }
  bool supports(const Kernel& /*kernel*/) const override { return true; }
  Expectation expectation() const override { return {}; }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& /*kernels*/) const override {
    return std::make_unique<ReferenceModule>();
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& /*flags*/) const override {
    return open_reference();
  }

 private:
  TargetDescription description_{
      .origin = Origin::exact, .device = reference_version(), .has_exception_flags = true};
};

}  // namespace

std::unique_ptr<Target> open_reference() { return std::make_unique<ReferenceTarget>(); }

}  // namespace ulpscope
