#include "device/host/host_routine.h"

#include <algorithm>
#include <ranges>

#include "device/embedded_file.h"
#include "device/host/translation.h"
#include "device/ptx/binding.h"
#include "device/same_math.h"
#include "device/signature.h"

namespace ulpscope {
namespace {

/// Lays a launch out as kernels/host_threads.h takes it.
class TranslatedRoutine : public Executable {
 public:
  TranslatedRoutine(std::shared_ptr<const ptx::Program> program, std::unique_ptr<Executable> code)
      : program_(std::move(program)), code_(std::move(code)) {}

  LaunchResult run(const Launch& launch) override {
    const ptx::Binding binding(*program_, launch);
    std::vector<std::uint64_t> inputs;
    for (const ptx::LaunchInput& input : program_->inputs) {
      inputs.push_back(binding.value_of(input));
    }
    Launch laid_out = launch;
    laid_out.arguments = {argument::value(std::as_bytes(std::span(inputs)))};
    for (const ptx::MemoryObject& shared : program_->shared_objects) {
      laid_out.arguments.push_back(
          argument::number(shared.bytes != 0 ? shared.bytes : launch.shared_bytes));
    }
    for (std::size_t number = 0; number < binding.objects().size(); ++number) {
      const auto& [bytes, is_writable, position] = binding.objects()[number];
      if (number < program_->objects.size() &&
          program_->objects[number].space == ptx::Space::local) {
        const ptx::MemoryObject& local = program_->objects[number];
        laid_out.arguments.push_back(argument::number(local.offset << 32 | local.bytes));
      } else {
        laid_out.arguments.push_back(is_writable ? argument::input_output(bytes)
                                                 : argument::input(bytes));
      }
    }
    return code_->run(laid_out);
  }

  std::vector<std::string> vector_math() const override { return code_->vector_math(); }

 private:
  std::shared_ptr<const ptx::Program> program_;
  std::unique_ptr<Executable> code_;
};

/// Unless told otherwise clang fuses only within a statement, and a translation has one for each
/// step.
std::string fusing_of(const HostCompiler& compiler) {
  const auto flags = compiler.flags() | std::views::reverse;
  const auto last = std::ranges::find_if(flags, [](const std::string& flag) {
    return flag.starts_with("-ffp-contract=") || flag.starts_with("-ffp-model=");
  });
  const bool is_off =
      last != flags.end() && (last->ends_with("=off") || last->ends_with("=strict"));
  return compiler.toolchain() == Toolchain::clang && !is_off ? "#pragma clang fp contract(fast)\n"
                                                             : "";
}

}  // namespace

std::unique_ptr<Executable> routine_on_cpu(const Routine& routine, const HostCompiler& compiler,
                                           const Launcher& launcher) {
  auto sources = host_main_sources();
  sources.insert(sources.begin(), embedded_file("host_routine.cpp"));
  if (routine.for_cpu) {
    sources.front().text.insert(0, routine.keeps_state ? "#define ULPSCOPE_KEEPS_STATE\n" : "");
    const Kernel kernel = kernel_for_function(std::make_shared<UserFunction>(*routine.for_cpu));
    return load_on_host(compiler.build(sources, &kernel), launcher);
  }
  sources.front().text = fusing_of(compiler) +
                         translated_for_cpu(routine, same_math::is_among(compiler.flags())) +
                         sources.front().text;
  for (const char* name :
       {"host_threads.h", "host_formats.h", "bit_operations.h", "model_addresses.h"}) {
    sources.push_back(embedded_file(name));
  }
  return std::make_unique<TranslatedRoutine>(
      routine.as_written, load_on_host(compiler.build(sources, nullptr), launcher));
}

}  // namespace ulpscope
