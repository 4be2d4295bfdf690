#include "src/program/routine/interface_reader.h"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>
#include <numeric>

#include "device/ptx/symbols.h"
#include "src/arrays/array.h"
#include "src/program/source/debug_types.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

constexpr std::size_t most_fields = 4096;
constexpr int deepest_type = 32;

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

/// Lists the functions and variables by their symbols.
void collect_symbols(Dwarf_Die holder, std::map<std::string, Dwarf_Die>& found) {
  for (Dwarf_Die child : children_of(holder)) {
    Dwarf_Attribute attribute;
    for (const unsigned kind : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name}) {
      const char* symbol = dwarf_formstring(dwarf_attr_integrate(&child, kind, &attribute));
      if (symbol != nullptr && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        found.emplace(symbol, child);
      }
    }
    collect_symbols(child, found);
  }
}

const Format* number_format(const DebugType& type) {
  static const std::map<std::string, const Format*> of_toolkit{{"__half", &f16},
                                                               {"__nv_bfloat16", &bf16},
                                                               {"__nv_fp8_e4m3", &e4m3},
                                                               {"__nv_fp8_e5m2", &e5m2}};
  if (const auto found = of_toolkit.find(type.spelling()); found != of_toolkit.end()) {
    return found->second;
  }
  if (type.tag() == DW_TAG_enumeration_type) {
    return std::array{&u8, &u16, &i32, &i64}.at(std::countr_zero(type.bytes()));
  }
  const Format* format = type.format(f80);
  if (format != nullptr && type.bytes() == 2) {
    return format == &i32 ? &i16 : &u16;
  }
  return format == &f80 ? nullptr : format;
}

bool is_structure(const DebugType& type) {
  return number_format(type) == nullptr &&
         (type.tag() == DW_TAG_structure_type || type.tag() == DW_TAG_class_type);
}

bool is_reference(const DebugType& type) {
  return type.tag() == DW_TAG_reference_type || type.tag() == DW_TAG_rvalue_reference_type;
}

bool is_address(const DebugType& type) {
  return type.tag() == DW_TAG_pointer_type || is_reference(type);
}

/// The type of an array's elements, and how many it has in all its dimensions.
std::pair<DebugType, std::size_t> elements_of(DebugType type) {
  std::size_t count = 1;
  for (; type.tag() == DW_TAG_array_type; type = type.inner()) {
    const auto extents = type.extents();
    count = std::accumulate(extents.begin(), extents.end(), count, std::multiplies());
  }
  return {type, count};
}

std::size_t size_of(const DebugType& type) {
  const auto [element, count] = elements_of(type);
  if (element.tag() == 0) {
    return 0;
  }
  return count * (is_address(element) ? sizeof(std::uint64_t) : element.bytes());
}

struct Member {
  std::string name;  // With its dot. A base class has none, nor has what a std::array holds.
  std::size_t offset;
  DebugType type;
};

std::vector<Member> members_of(const DebugType& type) {
  std::vector<Member> members;
  for (Dwarf_Die child : children_of(*type.entry)) {
    Dwarf_Attribute place;
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&child, DW_AT_data_member_location, &place), &steps, &count) !=
        0) {
      continue;
    }
    const auto name = name_in(child);
    const bool has_bits = dwarf_hasattr(&child, DW_AT_bit_size) != 0;
    members.push_back(
        {name.empty() || name.starts_with("__b_") || name == "_M_elems" ? "" : "." + name,
         steps->number, has_bits ? DebugType{} : DebugType::of(child)});
  }
  return members;
}

bool holds_address(const DebugType& whole) {
  const DebugType type = elements_of(whole).first;
  return is_address(type) ||
         (is_structure(type) && std::ranges::any_of(members_of(type), [](const Member& one) {
            return holds_address(one.type);
          }));
}

[[noreturn]] void refuse_type(const std::string& name, const DebugType& type) {
  throw Error(
      "{} is or holds a '{}', for which ulpscope cannot supply numbers; audit a function or "
      "kernel that takes numbers, arrays and structures of those, and calls this one",
      excerpt(name),
      // CUDA's compiler keeps the size of a long double, and not its name.
      type.spelling() == "double" ? "long double" : excerpt(type.spelling()));
}

void add_fields(Quantity& quantity, const std::string& name, std::size_t offset,
                const DebugType& type) {
  if (quantity.fields.size() == most_fields) {
    throw Error("an element of {} holds more than {} numbers", quantity.name,
                with_commas(most_fields));
  }
  if (const Format* format = number_format(type)) {
    quantity.fields.push_back({name, offset, format});
  } else if (type.tag() == DW_TAG_array_type) {
    const auto [element, count] = elements_of(type);
    for (std::size_t index = 0; index < count; ++index) {
      add_fields(quantity, fmt::format("{}[{}]", name, index), offset + index * size_of(element),
                 element);
    }
  } else if (is_structure(type)) {
    for (const Member& member : members_of(type)) {
      add_fields(quantity, name + member.name, offset + member.offset, member.type);
    }
  } else {
    refuse_type(quantity.name + name, type);
  }
}

class InterfaceBuilder {
 public:
  /// What a holder leads to is added later, so that the parameters and variables come first.
  void add_holder(Holder holder, const DebugType& type) {
    holder.initial.resize(std::max(holder.initial.size(), size_of(type)));
    types_.push_back(type);
    interface_.holders.push_back(std::move(holder));
  }

  /// Adds a function's first parameter, which points at room for its result.
  void add_result(const DebugType& type) {
    result_ = is_reference(type) ? type.inner() : type;
    add_holder({Holder::Kind::parameter, "return", Bytes(sizeof(std::uint64_t))}, {});
  }

  Interface finish() {
    const std::size_t count = types_.size();
    if (result_ && size_of(*result_) != 0) {
      if (holds_address(*result_)) {
        refuse_type("the result", *result_);
      }
      add_referred("return", {0, 0}, *result_, 0);
    }
    for (std::size_t argument = result_ ? 1 : 0; argument < count; ++argument) {
      add(std::string(interface_.holders[argument].name), {argument, 0},
          DebugType(types_[argument]), 0);
    }
    return std::move(interface_);
  }

 private:
  void add_referred(const std::string& name, AddressPlace place, const DebugType& type, int depth) {
    add_holder({.kind = Holder::Kind::referred_to, .name = name, .address_place = place}, type);
    add(name, {types_.size() - 1, 0}, type, depth + 1);
  }

  void add_numbers(Quantity quantity, const DebugType& element) {
    add_fields(quantity, "", 0, element);
    if (!quantity.fields.empty()) {
      interface_.quantities.push_back(std::move(quantity));
    }
  }

  void add(const std::string& name, AddressPlace place, const DebugType& type, int depth) {
    // The pointers of a container such as std::vector must fit each other.
    if (depth > deepest_type || (is_address(type) && name.find("._M_") != name.npos)) {
      throw Error(
          "{} is a container or a linked structure, for which ulpscope cannot supply numbers; "
          "audit a function that takes a pointer to them and calls this one",
          name.substr(0, name.find('.')));
    }
    const auto [element, count] = elements_of(is_address(type) ? type.inner() : type);
    if (is_reference(type) || (is_address(type) && name == "this") ||
        (is_address(type) && is_structure(element) && holds_address(element))) {
      add_referred(name, place, type.inner(), depth);
    } else if (is_address(type)) {
      add_holder({.kind = Holder::Kind::array, .name = name, .address_place = place}, {});
      add_numbers({name, types_.size() - 1, 0, 0, size_of(element), {}, true}, element);
    } else if (is_structure(type)) {
      for (const Member& member : members_of(type)) {
        add(name + member.name, {place.argument, place.offset + member.offset}, member.type,
            depth + 1);
      }
    } else if (type.tag() == DW_TAG_array_type && holds_address(element)) {
      for (std::size_t index = 0; index < count; ++index) {
        add(fmt::format("{}[{}]", name, index),
            {place.argument, place.offset + index * size_of(element)}, element, depth + 1);
      }
    } else {
      add_numbers({name,
                   place.argument,
                   place.offset,
                   count,
                   size_of(element),
                   {},
                   type.tag() == DW_TAG_array_type},
                  element);
    }
  }

  Interface interface_;
  std::vector<DebugType> types_;
  std::optional<DebugType> result_;
};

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
  std::size_t count = 0;
  std::set<std::string> names;
  for (Dwarf_Die child : children_of(symbols.at(symbol))) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
      ++count;
      const auto name = name_in(child);
      builder.add_holder(
          {Holder::Kind::parameter,
           name.empty() || !names.insert(name).second ? fmt::format("_{}", count) : name},
          DebugType::of(child));
    }
  }
  if (count + (is_kernel ? 0 : 1) != program.parameter_bytes.size()) {
    throw Error("the compiler does not describe all of its parameters; give each a name");
  }
  add_variables(symbols, program, is_kernel, builder);
  return builder.finish();
}

}  // namespace ulpscope::routine
