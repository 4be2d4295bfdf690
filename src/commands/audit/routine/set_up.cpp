#include "src/commands/audit/routine/set_up.h"

#include <algorithm>
#include <cstring>

#include "device/embedded_file.h"
#include "src/commands/audit/builds/declarations.h"
#include "src/commands/audit/project.h"
#include "src/program/fortran/callers.h"
#include "src/program/routine/native_sources.h"
#include "src/program/routine/sources.h"
#include "support/context.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

/// As kernels/setup_main.cpp writes it.
std::string memory_after_setup(const Setting& setting, const routine::Reading& reading,
                               const UserFunction& user) {
  const TargetRecipe recipe = cpu_in_place_of(setting.sides.all.front().build->recipe());
  const auto& setup = *setting.job.request.setup;
  const Kernel kernel = kernel_for_function(std::make_shared<UserFunction>(
      reading.is_fortran ? fortran::setup_source(reading.code.for_gpu, setup)
                         : routine::setup_source(user, setup, reading.interface)));
  const TemporaryDirectory scratch;
  const auto program = scratch.path() / "setup";
  write_file(program, compiler_of(recipe).build({embedded_file("setup_main.cpp")}, &kernel));
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  auto command = recipe.launcher.runner;
  command.insert(command.end(), {program, scratch.path() / "memory"});
  const auto [failure, output] =
      run_to_completion(command, std::chrono::minutes(10), recipe.launcher.environment);
  throw_if_interrupted();
  if (!failure.empty() || !std::filesystem::exists(command.back())) {
    const auto lines = split(output, "\n");
    throw Error("it did not return ({}){}", failure.empty() ? "it called exit" : failure,
                lines.empty() ? "" : "; its last words were: " + lines.back());
  }
  return read_file(command.back(), 1024 * mebibyte);
}

std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t word = 0;
  if (offset + sizeof word <= bytes.size()) {
    std::memcpy(&word, &bytes[offset], sizeof word);
  }
  return word;
}

/// By holder. Empty for one that the setup does not reach.
std::vector<std::string_view> contents_of(const routine::Interface& interface,
                                          std::string_view memory) {
  const auto next_block = [&] {
    const auto block = std::pair(word_at(memory, 0), memory.substr(16, word_at(memory, 8)));
    memory.remove_prefix(16 + block.second.size());
    return block;
  };
  std::vector<std::string_view> contents;
  for (const routine::Holder& holder : interface.holders) {
    contents.push_back(holder.is_global() ? next_block().second : "");
  }
  std::map<std::uint64_t, std::string_view> allocations;
  while (!memory.empty()) {
    allocations.insert(next_block());
  }
  for (std::size_t number = 0; number < contents.size(); ++number) {
    const auto& place = interface.holders[number].address_place;
    if (const auto address = place ? word_at(contents[place->argument], place->offset) : 0) {
      const auto block = allocations.extract(address);
      if (!block) {
        throw Error(
            "{} does not point to the start of an allocation of its own, so its length is not "
            "known; leave --setup out, and give the values with --inputs or --range",
            interface.holders[number].name);
      }
      contents[number] = block.mapped();
    }
  }
  return contents;
}

GivenLaunch values_in_version(const Setting& setting, std::size_t version,
                              const UserFunction& user) {
  const std::string memory = memory_after_setup(setting, setting.reading(version), user);
  const auto contents = contents_of(setting.reading(version).interface, memory);
  GivenLaunch values(setting.slots.size());
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    const routine::Quantity* quantity = setting.slots[slot].quantities[version];
    if (quantity != nullptr && contents[quantity->argument].size() > quantity->start) {
      values[slot] = values_in(*quantity, contents[quantity->argument]);
    }
  }
  return values;
}

bool defines(const UserFunction& user, const std::string& name) {
  return (is_fortran_file(user.file)
              ? fortran::Outline(user.file, user.source).defines(name)
              : !routine::definitions_of(name, code_tokens(user.source)).empty()) ||
         std::ranges::any_of(user.others,
                             [&](const UserFunction& one) { return defines(one, name); });
}

/// If the other version has a set-up of its own, that must not give it other values.
void add_rivals_values(const Setting& setting, GivenLaunch& values) {
  const FunctionRequest& request = setting.job.request;
  const auto [file, name] = rival_parts(*request.against);
  const UserFunction rival =
      function_in_project(request, file.empty() ? *request.file : file, name);
  if (setting.reading(0).is_kernel || !defines(rival, *request.setup)) {
    return;
  }
  const GivenLaunch theirs = values_in_version(setting, 0, rival);
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    if (values[slot].empty()) {
      values[slot] = theirs[slot];
    } else if (!theirs[slot].empty() && theirs[slot] != values[slot] &&
               !setting.wishes.slots[slot].is_named) {
      throw Error(
          "it leaves other values in {0} in each of the two versions; audit it by itself with "
          "--against, "
          "or give both the same with --range {0}=VALUE",
          setting.slots[slot].name());
    }
  }
}

}  // namespace

GivenLaunch values_after_setup(const Setting& setting) {
  try {
    GivenLaunch values(setting.slots.size());
    const UserFunction& mine = *setting.sides.text.for_cpu;
    const bool is_mine = !setting.sides.has_rival || defines(mine, *setting.job.request.setup);
    if (is_mine && setting.sides.versions.back()->is_kernel) {
      throw Error("that is for a function, and this is a kernel");
    }
    if (is_mine) {
      values = values_in_version(setting, setting.versions() - 1, mine);
    }
    if (setting.sides.has_rival) {
      add_rivals_values(setting, values);
    }
    if (!is_mine && std::ranges::all_of(values, &SlotValues::empty)) {
      throw Error("neither version defines it, or it sets nothing that they use");
    }
    return values;
  } catch (const Error& error) {
    throw Error("--setup {}: {}", excerpt(*setting.job.request.setup), error.what());
  }
}

}  // namespace ulpscope::audit
