#include "device/trace/injected/saving.h"

#include <algorithm>

namespace ulpscope::trace {
namespace {

template <class Items>
void save(Log& log, const std::string& name, const std::string& type, const Items& items) {
  log.write(EntryKind::saved, SavedEntry{log.number_of(name), log.number_of(type)}, items);
}

std::string name_of(std::size_t parameter) { return "arg" + std::to_string(parameter + 1); }

}  // namespace

void save_values(Log& log, const Step& step) {
  const Kernel& kernel = *step.kernels.front();
  save(log, "launch.grid", "u32", step.entry.grid);
  save(log, "launch.block", "u32", step.entry.block);
  save(log, "launch.shared", "u64", std::array{step.entry.bytes});
  std::vector<std::uint32_t> sizes;
  for (std::size_t index = 0; index < step.arguments.values.size(); ++index) {
    std::vector bytes(step.arguments.values[index].begin(), step.arguments.values[index].end());
    sizes.push_back(bytes.size());
    std::size_t in_addresses = 0;
    for (const Pointer& pointer : step.arguments.pointers) {
      if (pointer.parameter == index) {  // An address would differ in the next run.
        std::fill_n(&bytes[pointer.offset], sizeof(Address), std::byte{});
        in_addresses += sizeof(Address);
      }
    }
    if (const ParameterType& type = kernel.types.declared[index];
        !type.is_pointer && in_addresses < bytes.size()) {
      save(log, name_of(index), type.format, bytes);
    }
  }
  if (!sizes.empty()) {
    save(log, "launch.sizes", "u32", sizes);
  }
}

void save_memory(Log& log, Memory& memory, const Step& step, const std::string& moment) {
  const Kernel& kernel = *step.kernels.front();
  const auto save_from = [&](Address start, const std::string& name, const std::string& type,
                             std::size_t zeros = 0) {
    const Word bytes = memory.with_neighbours(*memory.find(start)).back()->end() - start;
    auto values = step.watcher.download({start, std::min<Word>(bytes, most_saved_bytes - zeros)});
    values.insert(values.begin(), zeros, std::byte{});
    save(log, name + "." + moment, type, values);
  };
  for (const auto& [parameter, offset, address, early] : step.arguments.pointers) {
    const bool is_member = kernel.parameters[parameter].bytes > sizeof(Address);
    save_from(address, name_of(parameter) + (is_member ? ".at" + std::to_string(offset) : ""),
              kernel.types.pointed_at(parameter), early);
  }
  for (const Address start : kernel.variables) {
    if (const Allocation* variable = memory.find(start)) {
      save_from(start, "variable." + demangled(variable->name), "");
    }
  }
}

}  // namespace ulpscope::trace
