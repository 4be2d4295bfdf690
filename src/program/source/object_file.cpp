#include "src/program/source/object_file.h"

#include <gelf.h>
#include <unistd.h>

#include <algorithm>

#include "device/worker.h"
#include "src/program/source/dwarf_session.h"
#include "support/error.h"

namespace ulpscope {
namespace {

bool is_call_relocation(const GElf_Rela& relocation) {
  const auto type = GELF_R_TYPE(relocation.r_info);
  return type == R_X86_64_PLT32 || type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
}

}  // namespace

ObjectFile::ObjectFile(std::string bytes) : session_(new_dwarf_session()) {
  const FileDescriptor file = memory_file(bytes);
  // The library closes the descriptor that it is given.
  Dwfl_Module* module = dwfl_report_offline(session_.get(), "", "", dup(file.number()));
  dwfl_report_end(session_.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  const Dwarf_Die* unit = module == nullptr ? nullptr : dwfl_module_nextcu(module, nullptr, &bias);
  if (unit == nullptr) {
    throw Error("the compiler's debugging information cannot be read: {}", dwfl_errmsg(-1));
  }
  unit_ = *unit;
  read_symbols(module, bias);
  read_references(bytes);
}

void ObjectFile::read_symbols(Dwfl_Module* module, Dwarf_Addr bias) {
  for (int index = 1; index < dwfl_module_getsymtab(module); ++index) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &address, &section, nullptr, nullptr);
    const auto type = GELF_ST_TYPE(symbol.st_info);
    if (name != nullptr && section == SHN_UNDEF) {
      imports_.emplace_back(name);
    } else if (name != nullptr && (type == STT_FUNC || type == STT_OBJECT || type == STT_TLS)) {
      symbols_.push_back({name, address - bias, section, type == STT_FUNC, type == STT_TLS});
    }
  }
}

void ObjectFile::read_references(std::string& bytes) {
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  std::size_t count = 0;
  elf_getshdrnum(elf.get(), &count);
  std::size_t names = 0;
  elf_getshdrstrndx(elf.get(), &names);
  references_.resize(count);
  addressed_imports_.resize(count);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    // Only the loader writes to a constant table of pointers.
    const std::string_view name = elf_strptr(elf.get(), names, header.sh_name);
    if ((header.sh_flags & SHF_WRITE) != 0 && !name.starts_with(".data.rel.ro.")) {
      writable_.insert(elf_ndxscn(section));
    }
    if (header.sh_type == SHT_NOBITS) {
      zeroed_.insert(elf_ndxscn(section));
    }
    if (header.sh_type != SHT_RELA) {
      continue;
    }
    Elf_Data* relocations = elf_getdata(section, nullptr);
    Elf_Scn* symbols = elf_getscn(elf.get(), header.sh_link);
    Elf_Data* table = elf_getdata(symbols, nullptr);
    GElf_Shdr table_header{};
    gelf_getshdr(symbols, &table_header);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int index = 0; gelf_getrela(relocations, index, &relocation) != nullptr; ++index) {
      if (gelf_getsym(table, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) == nullptr ||
          symbol.st_shndx >= count) {
        continue;
      }
      references_.at(header.sh_info).push_back(symbol.st_shndx);
      if (symbol.st_shndx == SHN_UNDEF && symbol.st_name != 0 && !is_call_relocation(relocation)) {
        addressed_imports_.at(header.sh_info)
            .insert(elf_strptr(elf.get(), table_header.sh_link, symbol.st_name));
      }
    }
  }
}

std::vector<std::size_t> ObjectFile::ranks_from(const Symbol& root) const {
  std::vector<std::size_t> rank(references_.size());
  std::vector sections{root.section};
  rank.at(root.section) = 1;
  for (std::size_t next = 0; next < sections.size(); ++next) {
    for (const auto other : references_[sections[next]]) {
      if (rank[other] == 0) {
        sections.push_back(other);
        rank[other] = sections.size();
      }
    }
  }
  return rank;
}

std::set<std::string> ObjectFile::imports_addressed_from(const Symbol& root) const {
  const auto rank = ranks_from(root);
  std::set<std::string> names;
  for (std::size_t section = 0; section < rank.size(); ++section) {
    if (rank[section] != 0) {
      names.insert(addressed_imports_[section].begin(), addressed_imports_[section].end());
    }
  }
  return names;
}

std::vector<ObjectFile::Symbol> ObjectFile::reached_from(const Symbol& root) const {
  const auto rank = ranks_from(root);
  std::vector<Symbol> reached;
  std::ranges::copy_if(symbols_, std::back_inserter(reached), [&](const Symbol& symbol) {
    return symbol.section < rank.size() && rank[symbol.section] != 0;
  });
  std::ranges::stable_sort(reached, {}, [&](const Symbol& one) { return rank[one.section]; });
  return reached;
}

}  // namespace ulpscope
