#include "device/trace/injected/cubin.h"

#include <elf.h>

#include <set>

namespace ulpscope::trace {
namespace {

/// The compiler's own constants, and the empty tag objects of C++ libraries.
bool is_fixed(std::string_view name, std::size_t bytes) {
  return name.starts_with('$') || name.starts_with("__unnamed") || name.starts_with("__nv") ||
         name.starts_with("__cudart") || name.starts_with("precalc_xorwow") ||
         name.starts_with("mrg32k3a") || name.starts_with("__cr_") ||
         (bytes == 1 && (name.find("4cuda3std") != name.npos || name.find("6thrust") != name.npos));
}

/// The numbers of the outside symbols that a function calls, itself or through others. Its section
/// .nv.info has them under the attribute that cuobjdump calls EIATTR_EXTERNS.
std::vector<std::uint32_t> externals_in(std::string_view info) {
  constexpr char with_size = 4;
  constexpr char externals = 15;
  std::vector<std::uint32_t> numbers;
  for (std::size_t place = 0, bytes = 0; place + 4 <= info.size(); place += 4 + bytes) {
    bytes = info[place] == with_size ? value_at<std::uint16_t>(info.data(), place + 2) : 0;
    for (std::size_t offset = 4; info[place + 1] == externals && offset <= bytes; offset += 4) {
      numbers.push_back(value_at<std::uint32_t>(info.data(), place + offset));
    }
  }
  return numbers;
}

}  // namespace

Cubin::Cubin(std::string_view image) {
  if (!image.starts_with(ELFMAG)) {
    return;
  }
  const auto header = value_at<Elf64_Ehdr>(image.data());
  std::vector<Elf64_Shdr> sections;
  Elf64_Shdr table{};
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    sections.push_back(
        value_at<Elf64_Shdr>(image.data(), header.e_shoff + index * header.e_shentsize));
    table = sections.back().sh_type == SHT_SYMTAB ? sections.back() : table;
  }
  const auto symbol_at = [&](std::size_t number) {
    return value_at<Elf64_Sym>(image.data(), table.sh_offset + number * sizeof(Elf64_Sym));
  };
  const auto name_of = [&](const Elf64_Sym& symbol) {
    return std::string_view(image.data() + sections[table.sh_link].sh_offset + symbol.st_name);
  };
  const std::size_t symbols = table.sh_size / sizeof(Elf64_Sym);

  std::map<std::size_t, std::set<std::string_view>> called;  // By the section of the code.
  for (const Elf64_Shdr& section : sections) {
    const auto info =
        section.sh_type == SHT_LOPROC ? image.substr(section.sh_offset, section.sh_size) : "";
    for (const auto number : externals_in(info)) {
      called[section.sh_info].insert(number < symbols ? name_of(symbol_at(number)) : "");
    }
  }
  for (std::size_t number = 0; number < symbols; ++number) {
    const Elf64_Sym symbol = symbol_at(number);
    const int type = ELF64_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections.size() || type == STT_SECTION) {
      continue;
    }
    if (type == STT_FUNC) {
      const Elf64_Shdr& text = sections[symbol.st_shndx];
      const auto& names = called[symbol.st_shndx];
      functions[name_of(symbol)] = {
          std::hash<std::string_view>()(image.substr(text.sh_offset, text.sh_size)),
          names.contains("malloc"), names.contains("vprintf") && !names.contains("__assertfail")};
    } else if (symbol.st_size != 0 && !is_fixed(name_of(symbol), symbol.st_size)) {
      variables.emplace_back(name_of(symbol));
    }
  }
}

}  // namespace ulpscope::trace
