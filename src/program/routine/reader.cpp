#include "src/program/routine/reader.h"

#include <algorithm>

#include "device/cuda/file_compiler.h"
#include "device/cuda/routine_code.h"
#include "device/cuda_only.h"
#include "device/kernel_source.h"
#include "device/ptx/lowering.h"
#include "src/program/routine/gcc_reader.h"
#include "src/program/routine/interface_reader.h"
#include "src/program/routine/native_sources.h"
#include "src/program/routine/run/instructions.h"
#include "src/program/routine/sources.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

struct Compiled {
  UserFunction for_gpu;
  ptx::Unit unit;
  std::string symbol;
};

ptx::Unit unoptimised_unit(const UserFunction& source, Platform platform) {
  auto flags = cuda_files::debugging_flags();
  flags.emplace_back("--fmad=false");
  return ptx::parse(cuda_files::compile(source, platform.capability, flags, nvrtc::Product::ptx));
}

Compiled as_kernel(const UserFunction& user, Platform platform) {
  Compiled made{kernel_source(user), {}, ""};
  made.unit = unoptimised_unit(made.for_gpu, platform);
  made.symbol = pointed_function(made.unit, routine_entry);
  if (!made.unit.functions.at(made.symbol).is_kernel) {
    throw Error("it is no kernel");
  }
  return made;
}

Compiled in_standard(const UserFunction& user, Platform platform) {
  // The compiler names the globals that the function needs, one at a time.
  for (std::vector<std::string> variables;;) {
    try {
      Compiled made{function_source(user, platform.is_cpu, variables), {}, ""};
      made.unit = unoptimised_unit(made.for_gpu, platform);
      made.symbol = pointed_function(made.unit, called_function);
      return made;
    } catch (const Error& error) {
      const auto parts = split(error.what(), "\"");
      if (!variables.empty() &&
          parts[0].find("memory qualifier on data member") != std::string::npos) {
        throw Error(
            "{} is a static data member, which audit cannot supply; make it constexpr, or a global",
            variables.back());
      }
      if (parts.size() != 3 || parts[2] != " is undefined in device code") {
        throw;
      }
      if (!add_once(variables, parts[1])) {
        throw Error(
            "it needs {}, which none of the source files defines; name that file after the first",
            parts[1]);
      }
    }
  }
}

/// From C++20 on, a GPU can run the standard algorithms.
Compiled as_function(const UserFunction& user, Platform platform) {
  auto newer = user;
  newer.preprocessor.emplace_back("-std=c++20");
  try {
    return in_standard(newer, platform);
  } catch (const Error&) {
    if (user.source.find("<span>") != std::string::npos) {
      throw;
    }
    return in_standard(user, platform);
  }
}

Compiled as_either(const UserFunction& user, Platform platform) {
  if (is_marked_as_kernel(user)) {
    return as_kernel(user, platform);
  }
  try {
    return as_function(user, platform);
  } catch (const Error& first) {
    try {
      return as_kernel(user, platform);
    } catch (const Error&) {
      const std::string_view text = first.what();
      if (text.find("ulpscope_caller.cpp") != text.npos && text.find("is undefined") != text.npos) {
        throw Error("{} defines no function or kernel '{}'", user.file, excerpt(user.name));
      }
      if (text.find("ulpscope_caller.cpp") != text.npos && text.find("auto") != text.npos) {
        throw Error("several functions have that name; give the types too, as in '{}(float*, int)'",
                    excerpt(user.name));
      }
      throw first;
    }
  }
}

bool depends_on_launch(const ptx::Machine& machine) {
  const ptx::Program& program = machine.program();
  return !program.shared_objects.empty() ||
         std::ranges::any_of(program.steps, &ptx::Step::waits_for_others) ||
         std::ranges::any_of(program.inputs, [&](const ptx::LaunchInput& input) {
           return input.kind != ptx::LaunchInput::Kind::parameter && machine.uses(input.value);
         });
}

std::size_t arity_in_catalogue(const std::string& name) {
  const Operation* operation = find_operation(name);
  // The others are one instruction, or have a meaning only in a format.
  const bool is_call =
      operation != nullptr && (is_approximated(operation->family) || name == "fmod" ||
                               name == "remainder" || name == "round" || name == "fdim");
  return is_call ? operation->arity : 0;
}

std::map<std::string, PlainFunction> plain_functions() {
  std::map<std::string, PlainFunction> all;
  for (const Operation& operation : all_operations()) {
    const Operation& plain = ordinary_form(operation);
    all.emplace(operation.name,
                PlainFunction{plain.name, plain.provider != Provider::cuda_library});
  }
  return all;
}

}  // namespace

Unoptimised::Unoptimised(const ptx::Unit& unit, const std::string& entry,
                         const std::set<std::uint32_t>& users_files)
    : as_written(ptx::tidied(
          ptx::lower(unit, entry, {users_files, arity_in_catalogue, heap_bytes_for(unit)}))),
      instructions(instructions_of(as_written, unit.files)) {}

namespace {

std::shared_ptr<Reading> read_through_cuda(const UserFunction& user, Platform platform) {
  const auto [for_gpu, unit, symbol] = as_either(user, platform);
  std::set<std::uint32_t> users_files;
  for (const auto& [number, path] : unit.files) {
    if (cuda_files::is_users_file(path)) {
      users_files.insert(number);
    }
  }
  const auto entry = pointed_function(unit, routine_entry);
  ptx::Machine plain(ptx::tidied(ptx::lower(unit, entry, {users_files, {}, heap_bytes_for(unit)})));
  const bool is_kernel = entry == symbol;
  if (!is_kernel && depends_on_launch(plain)) {
    throw Unfaithful(
        "the function works together with other threads, or asks which it is; audit the kernel "
        "that calls it");
  }
  auto [as_written, instructions] = Unoptimised(unit, entry, users_files);
  auto interface = read_interface(unit, symbol, as_written);
  if (interface.is_polymorphic) {
    throw Error("its object has virtual methods, which cannot be supplied to a GPU");
  }
  Routine code{for_gpu, std::nullopt, std::make_shared<ptx::Program>(as_written),
               plain_functions()};
  if (!is_kernel) {
    code.for_cpu = native_source(user, interface);
    code.keeps_state = std::ranges::any_of(interface.holders, &Holder::is_inside_function);
  }
  const auto lacking = interface.has_long_double && !is_cuda_file(user.file)
                           ? "long double"
                           : what_a_gpu_lacks(for_gpu);
  return std::make_shared<Reading>(
      Reading{user.name, is_kernel, std::move(interface), std::move(code), std::move(plain),
              ptx::Machine(std::move(as_written)), std::move(instructions),
              lacking.empty() ? "" : fmt::format("a GPU does not have {}", lacking)});
}

}  // namespace

std::shared_ptr<const Reading> read_routine(const UserFunction& user, Platform platform,
                                            bool avoids_cuda) {
  try {
    if (avoids_cuda && !is_cuda_file(user.file) && !is_marked_as_kernel(user)) {
      throw Error("it calls a function that a GPU does not have");
    }
    return read_through_cuda(user, platform);
  } catch (const Error& of_cuda) {
    throw_if_interrupted();
    if (is_cuda_file(user.file) || is_marked_as_kernel(user)) {
      throw;
    }
    try {
      const auto reading = read_through_gcc(user);
      reading->why_not_on_gpu = of_cuda.what();
      return reading;
    } catch (const Error& of_gcc) {
      // A complaint about our own lines is about the function's name, which the other explains.
      if (std::string_view(of_gcc.what()).find("ulpscope_caller.cpp") != std::string_view::npos &&
          std::string_view(of_cuda.what()).find(user.name) != std::string_view::npos) {
        throw of_cuda;
      }
      throw;
    }
  }
}

}  // namespace ulpscope::routine
