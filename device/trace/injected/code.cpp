#include "device/trace/injected/code.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

namespace ulpscope::trace {
namespace {

/// Loads a kernel's module now, and not within its launch. CUPTI reports nothing of the calls that
/// a callback makes, so another thread does it.
Handle loaded_function(Handle handle, Handle context) {
  Handle function = handle;
  pid_t helper = 0;
  std::thread([&] {
    helper = ::gettid();
    const OwnCalls own;
    driver().set_context(context);
    if (Handle module = nullptr; driver().function_module(&module, handle) != 0 &&
                                 driver().kernel_function(&function, handle) != 0) {
      function = nullptr;
      return;
    }
    driver().load_function(function);
  }).join();
  // Until the system has let it go, it would count as one of the program's threads.
  while (::tgkill(::getpid(), helper, 0) == 0) {
    std::this_thread::yield();
  }
  return function;
}

}  // namespace

Arguments arguments_of(const Kernel& kernel, void** parameters, void** extra, Memory& memory) {
  const std::byte* packed = nullptr;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    if (extra[0] == reinterpret_cast<void*>(cuda::parameter_buffer)) {
      packed = static_cast<const std::byte*>(extra[1]);
    }
  }
  Arguments arguments;
  if (parameters == nullptr && packed == nullptr) {
    return arguments;
  }
  for (std::uint32_t index = 0; index < kernel.parameters.size(); ++index) {
    const auto [start, bytes] = kernel.parameters[index];
    const auto* value =
        parameters != nullptr ? static_cast<const std::byte*>(parameters[index]) : packed + start;
    arguments.values.emplace_back(value, bytes);
    const ParameterType& type = kernel.types.declared[index];
    const bool is_number =
        bytes == 2 || bytes == 4 || bytes == 8 || (bytes == 1 && !type.format.empty());
    std::uint64_t& hash = is_number ? arguments.numbers : arguments.structures;
    for (std::uint32_t offset = 0; offset < bytes; offset += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, value + offset, std::min<std::size_t>(8, bytes - offset));
      const bool is_address = memory.is_address(word);
      const Allocation* known = is_address ? memory.find(word) : nullptr;
      if (known != nullptr && known->kind != MemoryKind::foreign) {
        arguments.pointers.push_back({index, offset, word});
      } else if (const Allocation* next =
                     is_address && known == nullptr ? memory.just_after(word) : nullptr) {
        arguments.pointers.push_back(
            {index, offset, next->start, static_cast<std::uint32_t>(next->start - word)});
      } else if (type.is_pointer || type.format.empty()) {
        const bool is_low = Memory::is_in_low_heap(word);
        arguments.has_plain_address |=
            is_low || (is_address && known == nullptr && memory.find(word - 1) == nullptr);
        if (bytes == 8 && ((word >> 32 != 0 && word >> 48 == 0) || (is_low && type.is_pointer))) {
          arguments.doubtful.push_back({index, offset, word});
        }
      }
      // A number that is made from one of the host's addresses may be a seed.
      const bool is_declared_number = !type.is_pointer && !type.format.empty() && known == nullptr;
      hash = folded(hash, is_address && !is_declared_number ? 1 : word);
    }
  }
  return arguments;
}

Code::Code(Log& log, Memory& memory) : log_(log), memory_(memory) {
  for (std::string_view rest = log.orders().types.data(); !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    rules_.emplace_back(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
}

std::shared_ptr<Kernel> Code::kernel(Handle handle, Handle context) {
  if (const auto known = kernels_.find({handle, context}); known != kernels_.end()) {
    return known->second;
  }
  const Handle function = loaded_function(handle, context);
  const char* symbol = nullptr;
  Handle module = nullptr;
  if (function == nullptr || driver().function_name(&symbol, function) != 0 ||
      driver().function_module(&module, function) != 0) {
    return nullptr;
  }
  std::vector<Range> parameters;
  for (std::size_t offset = 0, bytes = 0;
       driver().parameter(function, parameters.size(), &offset, &bytes) == 0;) {
    parameters.push_back({offset, bytes});
  }
  const auto [code, variables] = symbols_of(symbol);
  return kernels_[{handle, context}] = std::make_shared<Kernel>(
             Kernel{symbol, log_.number_of(symbol), parameters,
                    KernelTypes(demangled(symbol), parameters.size(), rules_),
                    variables_in(module, context, variables), code, images_by_name_[symbol]});
}

void Code::read_symbols(const cuda::ModuleData& module) {
  const Cubin cubin({module.cubin, module.bytes});
  const auto variables = std::make_shared<const Names>(cubin.variables);
  const std::lock_guard lock(symbols_mutex_);
  for (const auto& [name, code] : cubin.functions) {
    Symbols& symbols = symbols_[hash_of_name(name)];
    symbols.code = code;
    if (!variables->empty()) {
      symbols.variables.push_back(variables);
    }
  }
}

std::pair<MachineCode, std::set<std::string>> Code::symbols_of(const std::string& kernel) {
  const std::lock_guard lock(symbols_mutex_);
  const Symbols& symbols = symbols_[hash_of_name(kernel)];
  std::set<std::string> names;
  for (const auto& of_module : symbols.variables) {
    names.insert(of_module->begin(), of_module->end());
  }
  return {symbols.code, names};
}

std::vector<Address> Code::variables_in(Handle module, Handle context,
                                        const std::set<std::string>& names) {
  std::vector<Address> variables;
  for (const auto& name : names) {
    Address start = 0;
    std::size_t bytes = 0;
    if (driver().variable(&start, &bytes, module, name.c_str()) != 0 || bytes == 0) {
      continue;
    }
    variables.push_back(start);
    if (const Allocation* known = memory_.find(start); known == nullptr || known->name != name) {
      unsigned is_managed = 0;
      driver().pointer_attribute(&is_managed, cuda::pointer_is_managed, start);
      memory_.add({.start = start,
                   .bytes = bytes,
                   .kind = is_managed != 0 ? MemoryKind::managed : MemoryKind::variable,
                   .context = context,
                   .module = module,
                   .name = name});
    }
  }
  return variables;
}

void Code::keep_image(Handle owner, const void* image) {
  constexpr std::uint32_t wrapper = 0x466243b1;
  constexpr std::uint32_t fat_binary = 0xba55ed50;
  // A wrapper and what it points at are part of the program. Anything else may soon be freed.
  const bool lasts = value_at<std::uint32_t>(image) == wrapper;
  const auto* start = lasts ? value_at<const char*>(image, 8) : static_cast<const char*>(image);
  const auto kept = std::make_shared<Image>();
  if (value_at<std::uint32_t>(start) == fat_binary) {
    kept->bytes = {start, value_at<std::uint16_t>(start, 6) + value_at<std::uint64_t>(start, 8)};
  } else if (std::memcmp(start, ELFMAG, SELFMAG) != 0) {
    kept->bytes = start;
  }
  if (!lasts) {
    kept->bytes = kept->copy = kept->bytes;
  }
  images_[owner] = kept;
}

void Code::log_image(const Kernel& kernel) {
  const auto& image = kernel.image;
  if (image && image->bytes.size() < most_saved_bytes && logged_.insert(kernel.name).second) {
    log_.write(EntryKind::code, CodeEntry{kernel.name}, image->bytes);
  }
}

}  // namespace ulpscope::trace
