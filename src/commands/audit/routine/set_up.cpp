#include "src/commands/audit/routine/set_up.h"

#include <algorithm>
#include <cstring>

#include "device/embedded_file.h"
#include "src/commands/audit/builds/declarations.h"
#include "src/program/fortran/callers.h"
#include "src/program/routine/native_sources.h"
#include "support/context.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

/// As kernels/setup_main.cpp writes it.
std::string memory_after_setup(const Setting& setting) {
  const TargetRecipe recipe = cpu_in_place_of(setting.sides.all.front().build->recipe());
  const routine::Reading& reading = *setting.sides.versions.back();
  const auto& setup = *setting.job.request.setup;
  const Kernel kernel = kernel_for_function(std::make_shared<UserFunction>(
      reading.is_fortran
          ? fortran::setup_source(reading.code.for_gpu, setup)
          : routine::setup_source(*setting.sides.text.for_cpu, setup, reading.interface)));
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

SlotValues values_in(const routine::Quantity& quantity, std::string_view contents) {
  const auto own = std::as_bytes(std::span(contents.substr(quantity.start)));
  const std::size_t count =
      (quantity.is_behind_pointer() ? own.size() / quantity.stride : quantity.count) *
      quantity.fields.size();
  if (count > most_slot_numbers) {
    throw Error("{} gets {} values, and the limit is {}", quantity.name, with_commas(count),
                with_commas(most_slot_numbers));
  }
  const routine::Bytes bytes(own.begin(), own.end());
  SlotValues values(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Format& format = quantity.format_of(index);
    values[index] = slot_word(format, decode(format, quantity.get(bytes, index)));
  }
  return values;
}

}  // namespace

GivenLaunch values_after_setup(const Setting& setting) {
  try {
    if (setting.sides.versions.back()->is_kernel) {
      throw Error("that is for a function, and this is a kernel");
    }
    const std::string memory = memory_after_setup(setting);
    const auto contents = contents_of(setting.sides.versions.back()->interface, memory);
    GivenLaunch values(setting.slots.size());
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
      const routine::Quantity* quantity = setting.slots[slot].quantities.back();
      if (quantity != nullptr && contents[quantity->argument].size() > quantity->start) {
        values[slot] = values_in(*quantity, contents[quantity->argument]);
      }
    }
    return values;
  } catch (const Error& error) {
    throw Error("--setup {}: {}", excerpt(*setting.job.request.setup), error.what());
  }
}

}  // namespace ulpscope::audit
