#include "src/program/routine/scalar_program.h"

#include <filesystem>

#include "device/cuda/cuda_kernels.h"
#include "device/cuda/file_compiler.h"
#include "device/cuda/user_code.h"
#include "src/program/ir/machine.h"
#include "src/program/routine/reader.h"
#include "src/program/routine/run/tracer.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

/// A function of C's library takes a float as a double, where CUDA has an overload for it.
std::string with_calls_as_in_c(const std::string& source) {
  std::string before = "#define abs(x) abs((int)(x))\n#define fabs(x) fabs((double)(x))\n";
  std::string after = "\n#undef abs\n#undef fabs\n";
  for (const Operation& one : all_operations()) {
    const bool takes_only_numbers =
        one.name != "ldexp" && one.name != "frexp" && one.name != "modf" && one.result == nullptr;
    if ((one.provider == Provider::c_library || one.name == "sqrt") && takes_only_numbers &&
        one.arity <= 2 && one.name != "abs") {
      before += fmt::format(
          fmt::runtime(one.arity == 1 ? "#define {0}(x) {0}((double)(x))\n"
                                      : "#define {0}(x, y) {0}((double)(x), (double)(y))\n"),
          one.name);
      after += fmt::format("#undef {}\n", one.name);
    }
  }
  return before + "#line 1\n" + source + after;
}

ir::Run traced_case(const ptx::Machine& machine, const ir::Program& program,
                    const Signature& signature, std::span<const Bits> inputs, ir::Numbers& numbers,
                    std::uint64_t limit) {
  constexpr std::uint64_t work_of_an_instruction = 25;
  std::vector<Bits> packed(signature.input_words());
  signature.pack_inputs(inputs, packed);
  const std::vector<std::uint64_t> in(packed.begin(), packed.end());
  std::vector<std::uint64_t> out(signature.output_words());
  const Launch launch{
      .entry = "",
      .arguments = {argument::number(1), argument::input(std::as_bytes(std::span(in))),
                    argument::output(std::as_writable_bytes(std::span(out)))}};
  Tracer tracer(machine, program, numbers);
  ir::Run run;
  run.instructions = machine.run(launch, {&tracer, {}, limit * work_of_an_instruction}).work /
                     work_of_an_instruction;
  for (const Parameter& parameter : signature.parameters) {
    const Format& format = *parameter.format;
    for (std::size_t left = parameter.is_output ? parameter.elements : 0; left > 0; --left) {
      const auto word =
          tracer.word_at(launch, 2, run.outputs.size() * sizeof out[0], format.storage_bytes());
      if (const auto read = tracer.unset_in(word, format.storage_bytes())) {
        throw UnsetUse{*read, *read != nullptr ? (*read)->line : ptx::SourceLine{}, 0, 0};
      }
      const auto number =
          format.is_integer() ? std::nullopt : std::optional(tracer.number_in(word, format));
      run.numbers.push_back(number);
      run.outputs.push_back(number ? encode(format, numbers.value_of(*number))
                                   : tracer.bits_of(word, format.storage_bytes()));
    }
  }
  run.from_bits = tracer.from_bits();
  return run;
}

template <class Attempt>
ir::Run with_stop_noted(const Attempt& attempt) {
  using Kind = ir::Remark::Kind;
  ir::Run stopped;
  try {
    return attempt();
  } catch (const ir::Remark& remark) {
    stopped.stop = remark;
  } catch (const UnsetUse& use) {
    stopped.stop = {
        Kind::undefined, {use.used.file, use.used.line}, "a value is used that was never set"};
  } catch (const ptx::ThreadFault& fault) {
    stopped.stop = {Kind::unsupported,
                    {fault.facts.line.file, fault.facts.line.line},
                    "code that traps or leaves its memory"};
  } catch (const ptx::TooMuchWork&) {
    stopped.stop = {Kind::too_long, {}, "too many instructions"};
  }
  return stopped;
}

}  // namespace

ir::Program program_from_ptx(UserFunction user) {
  user.source = reachable_part(user);
  if (is_c_file(user.file) && user.source.find("tgmath.h") == std::string::npos) {
    user.source = with_calls_as_in_c(user.source);
  }
  const Kernel kernel = kernel_for_function(std::make_shared<UserFunction>(user));
  auto flags = cuda_files::debugging_flags();
  flags.emplace_back("--fmad=false");
  auto options = nvrtc::options_for(reference_capability, flags, nvrtc::Product::ptx);
  std::ranges::move(options_for_user_code(kernel, reference_capability, {}),
                    std::back_inserter(options));
  const auto unit =
      ptx::parse(nvrtc::compile(cuda_sources({kernel}), options, nvrtc::Product::ptx));
  std::set<std::uint32_t> users_files;
  for (const auto& [number, path] : unit.files) {
    const auto whole = std::filesystem::absolute(path).lexically_normal();
    if (whole == std::filesystem::absolute(user.file).lexically_normal() ||
        cuda_files::is_users_file(whole)) {
      users_files.insert(number);
    }
  }
  auto [as_written, program] = Unoptimised(unit, cuda_symbol(kernel), users_files);
  if (!as_written.unknown_functions.empty()) {
    throw Error("there is no exact value for {}", *as_written.unknown_functions.begin());
  }
  program.run_otherwise = [machine = std::make_shared<ptx::Machine>(std::move(as_written))](
                              const ir::Program& own, const Signature& signature,
                              std::span<const Bits> inputs, ir::Numbers& numbers,
                              std::uint64_t limit) {
    return with_stop_noted(
        [&] { return traced_case(*machine, own, signature, inputs, numbers, limit); });
  };
  return program;
}

}  // namespace ulpscope::routine
