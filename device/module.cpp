#include "device/module.h"

namespace ulpscope {
namespace {

Launch launch_for_cases(std::string entry, const Kernel& kernel, std::size_t count,
                        const Argument& operands, std::span<std::byte> results) {
  return {
      .entry = std::move(entry),
      .grid = Dimensions::of((count + case_block - 1) / case_block),
      .block = {case_block},
      .arguments = {argument::number(count), operands, argument::output(results, kernel.result)},
      .cases = count,
      .rounding = kernel.rounding,
      .patience_seconds = kernel.patience_seconds,
      .limit = kernel.limit};
}

}  // namespace

KernelOutput run_cases(Executable& executable, std::string entry, const Kernel& kernel,
                       const Cases& cases, bool with_flags) {
  BitArray results(*kernel.result, cases.size() * kernel.results);
  auto launch = launch_for_cases(std::move(entry), kernel, cases.size(),
                                 argument::input(cases.bytes(), kernel.operand), results.bytes());
  launch.with_flags = with_flags;
  auto result = executable.run(launch);
  if (*kernel.result == f80) {  // Six bytes of each long double are padding.
    for (std::size_t index = 0; index < results.size(); ++index) {
      results.set(index, results[index] & low_bits(f80.width));
    }
  }
  return {std::move(results), std::move(result.flags), std::move(result.endings), result.seconds,
          std::move(result.uncertain)};
}

Module::Module(std::unique_ptr<Executable> executable, EntryName entry_of, std::string digest,
               std::shared_ptr<DeviceContext> device)
    : device_(std::move(device)),
      executable_(std::move(executable)),
      entry_of_(entry_of),
      digest_(std::move(digest)),
      has_judges_(device_ != nullptr) {}

Module::Module(const Module& like, std::unique_ptr<Executable> executable)
    : Module(std::move(executable), like.entry_of_, like.code_digest()) {
  has_judges_ = like.has_judges_;
}

void Module::run_consecutive(const Kernel& kernel, std::uint32_t first,
                             std::span<std::uint32_t> results) const {
  executable_->run(launch_for_cases(entry_of_(kernel), kernel, results.size(),
                                    argument::counting(first, results),
                                    std::as_writable_bytes(results)));
}

double Module::run_judge(const Kernel& kernel, std::string_view judge, std::size_t blocks,
                         std::vector<Argument> arguments, std::size_t cases) const {
  if (!has_judges_) {
    throw Error("this platform cannot judge {} itself", kernel.operation);
  }
  arguments.push_back(argument::first_block());
  return executable_
      ->run({.entry = fmt::format("{}_{}", entry_of_(kernel), judge),
             .grid = Dimensions::of(blocks),
             .block = {case_block},
             .arguments = std::move(arguments),
             .cases = cases})
      .seconds;
}

}  // namespace ulpscope
