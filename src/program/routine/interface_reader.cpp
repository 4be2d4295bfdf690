#include "src/program/routine/interface_reader.h"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>

#include "device/ptx/symbols.h"
#include "src/program/routine/interface_builder.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

/// libdw reads only ELF files, so this is one that holds nothing but the sections.
std::string as_elf_file(std::map<std::string, std::string> sections) {
  const auto bytes_of = [](const auto& record) {
    return std::string(reinterpret_cast<const char*>(&record), sizeof record);
  };
  sections[".strtab"];  // It comes last, after all that begin with ".debug".
  std::string names(1, '\0');
  std::string file(sizeof(Elf64_Ehdr), '\0');
  std::string table = bytes_of(Elf64_Shdr{});
  for (const auto& [name, contents] : sections) {
    Elf64_Shdr header{};
    header.sh_name = static_cast<Elf64_Word>(names.size());
    names += name + '\0';
    header.sh_type = name == ".strtab" ? SHT_STRTAB : SHT_PROGBITS;
    header.sh_offset = file.size();
    file += name == ".strtab" ? names : contents;
    header.sh_size = file.size() - header.sh_offset;
    table += bytes_of(header);
  }
  file.resize((file.size() + 7) / 8 * 8);
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_version = header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_EXEC;
  header.e_ehsize = sizeof header;
  header.e_shoff = file.size();
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shstrndx = static_cast<Elf64_Half>(sections.size());
  header.e_shnum = header.e_shstrndx + 1;
  return file.replace(0, sizeof header, bytes_of(header)) + table;
}

/// Lists the functions and variables by their symbols, and "long double" if anything is one.
void collect_symbols(Dwarf_Die holder, std::map<std::string, Dwarf_Die>& found) {
  for (Dwarf_Die child : children_of(holder)) {
    Dwarf_Attribute attribute;
    for (const unsigned kind : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name}) {
      const char* symbol = dwarf_formstring(dwarf_attr_integrate(&child, kind, &attribute));
      if (symbol != nullptr && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        found.emplace(symbol, child);
      }
    }
    if (dwarf_tag(&child) == DW_TAG_base_type && dwarf_bytesize(&child) == sizeof(long double) &&
        number_in(child, DW_AT_encoding) == DW_ATE_float) {
      found.emplace("long double", child);
    }
    collect_symbols(child, found);
  }
}

void add_variables(const std::map<std::string, Dwarf_Die>& symbols, const ptx::Program& program,
                   bool is_kernel, InterfaceBuilder& builder) {
  std::map<std::string, DebugType> types;
  std::set<std::string> inside_functions;
  for (auto [symbol, entry] : symbols) {
    if (dwarf_tag(&entry) == DW_TAG_variable) {
      types.emplace(ptx::source_name(symbol), DebugType::of(entry));
      if (!is_kernel && symbol.starts_with("_ZZ")) {
        inside_functions.insert(ptx::source_name(symbol));
      }
    }
  }
  for (const ptx::MemoryObject& object : program.objects) {
    const bool is_constant = object.space == ptx::Space::constant;
    const auto type = types.find(object.name);
    // The others are strings, tables of the library and pointers that the source itself sets.
    if ((is_constant || object.space == ptx::Space::global) && type != types.end() &&
        size_of(type->second) == object.bytes &&
        !(object.has_initializer && holds_address(type->second)) &&
        std::ranges::count(program.objects, object.name, &ptx::MemoryObject::name) == 1) {
      const bool is_inside = inside_functions.contains(object.name);
      builder.add_holder(
          {is_constant ? Holder::Kind::constant : Holder::Kind::variable, object.name,
           object.initial, object.has_initializer || is_inside, std::nullopt, is_inside},
          type->second);
    }
  }
}

}  // namespace

Interface read_interface(const ptx::Unit& unit, const std::string& symbol,
                         const ptx::Program& program) {
  auto file = as_elf_file(unit.sections);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  std::map<std::string, Dwarf_Die> symbols;
  Dwarf_Die root;
  for (Dwarf_CU* part = nullptr;
       dwarf_get_units(dwarf.get(), part, &part, nullptr, nullptr, &root, nullptr) == 0;) {
    collect_symbols(root, symbols);
  }
  if (!symbols.contains(symbol)) {
    throw Error("the compiler's debugging information does not describe it");
  }
  InterfaceBuilder builder;
  const bool is_kernel = unit.functions.at(symbol).is_kernel;
  if (!is_kernel) {
    builder.add_result(DebugType::of(symbols.at(symbol)));
  }
  builder.add_parameters(symbols.at(symbol), [](Dwarf_Die /*parameter*/) { return false; });
  add_variables(symbols, program, is_kernel, builder);
  Interface interface = builder.finish();
  if (std::ranges::count(interface.holders, Holder::Kind::parameter, &Holder::kind) !=
      std::ssize(program.parameter_bytes)) {
    throw Error("the compiler does not describe all of its parameters; give each a name");
  }
  interface.has_long_double = symbols.contains("long double");
  return interface;
}

}  // namespace ulpscope::routine
