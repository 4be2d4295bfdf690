#include "device/trace/injected/code.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace ulpscope::trace {
namespace {

template <class Value>
Value value_at(const void* start, std::size_t offset = 0) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(start) + offset, sizeof value);
  return value;
}

/// The compiler's own constants, and the empty tag objects of C++ libraries.
bool is_fixed(std::string_view name, std::size_t bytes) {
  return name.starts_with('$') || name.starts_with("__unnamed") || name.starts_with("__nv") ||
         name.starts_with("__cudart") || name.starts_with("precalc_xorwow") ||
         name.starts_with("mrg32k3a") || name.starts_with("__cr_") ||
         (bytes == 1 && (name.find("4cuda3std") != name.npos || name.find("6thrust") != name.npos));
}

/// Loads a kernel's module now, and not within its launch. CUPTI reports nothing of the calls that
/// a callback makes, so another thread does it.
Handle loaded_function(Handle handle, Handle context) {
  Handle function = handle;
  std::thread([&] {
    const OwnCalls own;
    driver().set_context(context);
    if (Handle module = nullptr; driver().function_module(&module, handle) != 0 &&
                                 driver().kernel_function(&function, handle) != 0) {
      function = nullptr;
      return;
    }
    driver().load_function(function);
  }).join();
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
    const bool is_number = bytes == 2 || bytes == 4 || bytes == 8 ||
                           (bytes == 1 && !kernel.types.declared[index].format.empty());
    std::uint64_t& hash = is_number ? arguments.numbers : arguments.structures;
    for (std::uint32_t offset = 0; offset < bytes; offset += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, value + offset, std::min<std::size_t>(8, bytes - offset));
      const bool is_address = memory.is_address(word);
      const Allocation* known = is_address ? memory.find(word) : nullptr;
      if (known != nullptr && known->kind != MemoryKind::foreign) {
        arguments.pointers.push_back({index, offset, word});
      } else if (bytes == 8 && word >> 32 != 0 && word >> 48 == 0) {
        arguments.doubtful.push_back({index, offset, word});
      }
      hash = folded(hash, is_address ? 1 : word);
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
  const Symbols symbols = symbols_beside(symbol);
  return kernels_[{handle, context}] = std::make_shared<Kernel>(
             Kernel{symbol, log_.number_of(symbol), parameters,
                    KernelTypes(demangled(symbol), parameters.size(), rules_),
                    variables_in(module, context, symbols), symbols.allocates, symbols.prints,
                    symbols.code, images_by_name_[symbol]});
}

void Code::read_symbols(const cuda::ModuleData& module) {
  if (module.bytes < sizeof(Elf64_Ehdr) || std::memcmp(module.cubin, ELFMAG, SELFMAG) != 0) {
    return;
  }
  const auto header = value_at<Elf64_Ehdr>(module.cubin);
  const auto section = [&](std::size_t index) {
    return value_at<Elf64_Shdr>(module.cubin, header.e_shoff + index * header.e_shentsize);
  };
  const auto symbols = std::make_shared<Symbols>();
  std::map<std::uint64_t, std::uint64_t> kernels;
  std::set<std::string_view> imports;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto table = section(index);
    for (std::size_t offset = 0; table.sh_type == SHT_SYMTAB && offset < table.sh_size;
         offset += sizeof(Elf64_Sym)) {
      const auto symbol = value_at<Elf64_Sym>(module.cubin, table.sh_offset + offset);
      const std::string_view name =
          module.cubin + section(table.sh_link).sh_offset + symbol.st_name;
      const int type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF) {
        imports.insert(name);
      } else if (type == STT_FUNC && symbol.st_shndx < header.e_shnum) {
        const auto text = section(symbol.st_shndx);
        kernels[hash_of_name(name)] =
            std::hash<std::string_view>()({module.cubin + text.sh_offset, text.sh_size});
      } else if (type != STT_SECTION && type != STT_FUNC && symbol.st_size != 0 &&
                 !is_fixed(name, symbol.st_size)) {
        symbols->variables.emplace_back(name);
      }
    }
  }
  symbols->allocates = imports.contains("malloc");
  symbols->prints = imports.contains("vprintf") && !imports.contains("__assertfail");
  const std::lock_guard lock(symbols_mutex_);
  for (const auto& [kernel, code] : kernels) {
    codes_[kernel] = code;
    if (symbols->allocates || symbols->prints || !symbols->variables.empty()) {
      symbols_.emplace(kernel, symbols);
    }
  }
}

/// Several modules may have a kernel of that name. The driver then says which variables are whose.
Code::Symbols Code::symbols_beside(const std::string& kernel) {
  const std::lock_guard lock(symbols_mutex_);
  std::set<std::string> names;
  Symbols all{.code = codes_[hash_of_name(kernel)]};
  for (auto [one, end] = symbols_.equal_range(hash_of_name(kernel)); one != end; ++one) {
    names.insert(one->second->variables.begin(), one->second->variables.end());
    all.allocates = all.allocates || one->second->allocates;
    all.prints = all.prints || one->second->prints;
  }
  all.variables.assign(names.begin(), names.end());
  return all;
}

std::vector<Address> Code::variables_in(Handle module, Handle context, const Symbols& symbols) {
  std::vector<Address> variables;
  for (const auto& name : symbols.variables) {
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
