#include "src/targets/reference_target.h"

#include <algorithm>
#include <cstring>

#include "reference/evaluate.h"

namespace ulpscope {
namespace {

/// Has every operation as an entry, in the formats of its arrays.
class ReferenceExecutable : public Executable {
 public:
  LaunchResult run(const Launch& launch) override {
    const Argument& operands = launch.arguments.at(1);
    const Argument& results = launch.arguments.at(2);
    operands.write_if_counting();
    const auto answers = evaluate({find_operation(launch.entry), operands.format, launch.rounding},
                                  cases_in(operands, launch.cases));
    const std::size_t width = results.format->storage_bytes();
    LaunchResult result;
    for (std::size_t index = 0; index < launch.cases; ++index) {
      std::memcpy(&results.bytes[index * width], &answers[index].rounded.bits, width);
      if (launch.with_flags) {
        result.flags.push_back(answers[index].rounded.flags);
      }
    }
    return result;
  }

 private:
  static Cases cases_in(const Argument& operands, std::size_t count) {
    const std::size_t elements = operands.bytes.size() / operands.format->storage_bytes();
    Cases cases(*operands.format, elements / std::max<std::size_t>(count, 1), count);
    std::ranges::copy(operands.bytes, cases.bytes().begin());
    return cases;
  }
};

class ReferenceTarget : public Target {
 public:
  const TargetDescription& description() const override { return description_; }
  bool supports(const Kernel& /*kernel*/) const override { return true; }
  Expectation expectation() const override { return {}; }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& /*kernels*/) const override {
    return std::make_unique<Module>(std::make_unique<ReferenceExecutable>(),
                                    [](const Kernel& kernel) { return kernel.operation; });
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
