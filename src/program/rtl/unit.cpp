#include "src/program/rtl/unit.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "device/ptx/symbols.h"
#include "support/text.h"

namespace ulpscope::rtl {
namespace {

/// GCC marks with a star the names that it writes without the system's prefix.
std::string without_star(std::string_view name) {
  return std::string(name.substr(name.starts_with('*') ? 1 : 0));
}

std::set<std::string> symbols_mentioned(std::string_view text) {
  std::set<std::string> symbols;
  for (auto at = text.find("(symbol_ref"); at != text.npos; at = text.find("(symbol_ref", at + 1)) {
    const auto start = text.find('"', at) + 1;
    symbols.insert(without_star(text.substr(start, text.find('"', start) - start)));
  }
  return symbols;
}

/// The note on a virtual call has a semicolon.
std::string without_false_comments(std::string text) {
  for (auto at = text.find("OBJ_TYPE_REF"); (at = text.find(';', at)) != text.npos;
       at = text.find("OBJ_TYPE_REF", at)) {
    text[at] = ' ';
  }
  return text;
}

std::map<std::string, Function> functions_in(std::string_view dump) {
  constexpr std::string_view title = "\n;; Function ";
  std::map<std::string, Function> functions;
  for (auto at = dump.find(title); at != dump.npos;) {
    const auto next = dump.find(title, at + 1);
    const auto whole = dump.substr(at, next - at).substr(title.size());
    const auto names = whole.substr(0, whole.find(", funcdef_no="));
    const auto bracket = names.rfind(" (");
    const auto code = whole.find("\n;; Full RTL generated");
    if (bracket == names.npos || code == whole.npos) {
      throw Error("this version of GCC describes its code in a way that ulpscope does not know");
    }
    functions[without_star(names.substr(bracket + 2))] = {
        std::string(names.substr(0, bracket)),
        without_false_comments(std::string(whole.substr(code))),
        symbols_mentioned(whole.substr(code))};
    at = next;
  }
  return functions;
}

class DataReader {
 public:
  explicit DataReader(Unit& unit)
      : unit_(unit), elf_(elf_memory(unit.object.data(), unit.object.size()), elf_end) {
    for_each_section(SHT_SYMTAB, [&](const GElf_Shdr& header, Elf_Data* table) {
      GElf_Sym entry;
      for (int index = 0; gelf_getsym(table, index, &entry) != nullptr; ++index) {
        symbols_.push_back({elf_strptr(elf_.get(), header.sh_link, entry.st_name), entry});
        // The others stand for a whole section, or mark where ARM's code and data begin.
        if (!symbols_.back().name.empty() && !symbols_.back().name.starts_with('$')) {
          starts_[entry.st_shndx].emplace(entry.st_value, symbols_.back().name);
        }
      }
    });
    std::ranges::for_each(symbols_, [&](const Symbol& one) { add(one); });
    for_each_section(SHT_RELA, [&](const GElf_Shdr& header, Elf_Data* table) {
      GElf_Rela entry;
      for (int index = 0;
           holds_data(header.sh_info) && gelf_getrela(table, index, &entry) != nullptr; ++index) {
        add_pointer(header.sh_info, entry);
      }
    });
  }

 private:
  struct Symbol {
    std::string name;
    GElf_Sym entry;
  };

  template <class Visit>
  void for_each_section(GElf_Word type, const Visit& visit) {
    for (Elf_Scn* one = nullptr; (one = elf_nextscn(elf_.get(), one)) != nullptr;) {
      if (const GElf_Shdr header = header_of(elf_ndxscn(one)); header.sh_type == type) {
        visit(header, elf_getdata(one, nullptr));
      }
    }
  }

  GElf_Shdr header_of(std::size_t section) const {
    GElf_Shdr header{};
    gelf_getshdr(elf_getscn(elf_.get(), section), &header);
    return header;
  }

  bool holds_data(std::size_t section) const {
    return (header_of(section).sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
  }

  /// A constructor has several symbols.
  void add_alias(const Symbol& alias) {
    for (const auto& [name, entry] : symbols_) {
      if (entry.st_shndx == alias.entry.st_shndx && entry.st_value == alias.entry.st_value &&
          unit_.functions.contains(name)) {
        unit_.functions.emplace(alias.name, unit_.functions.at(name));
      }
    }
  }

  void add(const Symbol& symbol) {
    const auto& [name, entry] = symbol;
    if (entry.st_shndx != SHN_UNDEF && GELF_ST_BIND(entry.st_info) != STB_LOCAL) {
      unit_.exported.insert(name);
    }
    if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && !unit_.functions.contains(name)) {
      add_alias(symbol);
    }
    if (name.empty() || (entry.st_shndx != SHN_COMMON && !holds_data(entry.st_shndx))) {
      return;
    }
    const GElf_Shdr section = header_of(entry.st_shndx);
    // A literal has no size, and reaches to the next one.
    const auto next = starts_[entry.st_shndx].upper_bound(entry.st_value);
    const auto end = next == starts_[entry.st_shndx].end() ? section.sh_size : next->first;
    const std::size_t size =
        GELF_ST_TYPE(entry.st_info) == STT_NOTYPE ? end - entry.st_value : entry.st_size;
    if (size > ptx::max_variable_bytes) {
      return;
    }
    Variable& variable = unit_.variables[name] = {std::vector<std::byte>(size)};
    if (section.sh_type == SHT_PROGBITS) {
      std::memcpy(variable.bytes.data(), &unit_.object.at(section.sh_offset + entry.st_value),
                  size);
      variable.has_initializer = true;
      variable.is_writable = (section.sh_flags & SHF_WRITE) != 0;
    }
  }

  /// The symbol in which that byte lies, and how far.
  std::pair<std::string, std::int64_t> holder_of(std::size_t section, GElf_Addr address) {
    const auto next = starts_[section].upper_bound(address);
    if (next == starts_[section].begin()) {
      return {};
    }
    return {std::prev(next)->second, address - std::prev(next)->first};
  }

  void add_pointer(std::size_t section, const GElf_Rela& entry) {
    const auto [holder, offset] = holder_of(section, entry.r_offset);
    const Symbol& target = symbols_.at(GELF_R_SYM(entry.r_info));
    const auto [symbol, addend] = target.name.empty()
                                      ? holder_of(target.entry.st_shndx, entry.r_addend)
                                      : std::pair(target.name, entry.r_addend);
    if (const auto found = unit_.variables.find(holder); found != unit_.variables.end()) {
      found->second.pointers.push_back({static_cast<std::size_t>(offset), symbol, addend});
    }
  }

  Unit& unit_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::vector<Symbol> symbols_;
  std::map<std::size_t, std::map<GElf_Addr, std::string>> starts_;  // By section.
};

}  // namespace

Unit::Unit(std::string_view dump, std::string its_object)
    : object(std::move(its_object)), functions(functions_in(dump)) {
  elf_version(EV_CURRENT);
  const DataReader reader(*this);
}

std::vector<std::string> reading_flags(const std::string& dump_file) {
  auto flags = split(
      "-c -O0 -g -fno-math-errno -ffp-contract=off -fno-pic -fno-pie -fno-jump-tables "
      "-fno-stack-protector "
      "-fno-section-anchors -fno-merge-constants -fno-zero-initialized-in-bss -fdata-sections "
      "-ffunction-sections -fno-asynchronous-unwind-tables -Wa,-L");
#ifdef __x86_64__
  // Without these, copying and rounding to whole numbers become tricks with bits.
  flags.insert(flags.end(), {"-mstringop-strategy=libcall", "-msse4.1", "-U__SSE3__", "-U__SSSE3__",
                             "-U__SSE4_1__"});
#endif
  flags.push_back("-fdump-rtl-expand=" + dump_file);
  return flags;
}

std::optional<Definition> resolve(const Units& units, const Unit& user, const std::string& symbol) {
  const auto defines = [&](const Unit& unit) {
    return unit.functions.contains(symbol) || unit.variables.contains(symbol);
  };
  if (!user.exported.contains(symbol) && defines(user)) {
    return Definition{&user, symbol};
  }
  // Of the units that share a common block, that which gives it values or the most room counts.
  const auto weight = [](const Definition& one) {
    return one.is_function()
               ? std::pair(true, std::size_t{0})
               : std::pair(one.variable().has_initializer, one.variable().bytes.size());
  };
  std::optional<Definition> best;
  for (const Unit* unit : units) {
    if (const Definition one{unit, symbol}; unit->exported.contains(symbol) && defines(*unit) &&
                                            (!best || weight(one) > weight(*best))) {
      best = one;
    }
  }
  return best;
}

Reach reach_of(const Units& units, std::vector<Definition> roots) {
  Reach reach;
  while (!roots.empty()) {
    const Definition one = roots.back();
    roots.pop_back();
    if (!reach.definitions.insert(one).second) {
      continue;
    }
    std::set<std::string> symbols;
    if (one.is_function()) {
      symbols = one.function().symbols;
    } else {
      std::ranges::transform(one.variable().pointers, std::inserter(symbols, symbols.end()),
                             &Variable::Pointer::symbol);
    }
    for (const auto& symbol : symbols) {
      if (const auto found = resolve(units, *one.unit, symbol)) {
        roots.push_back(*found);
      } else {
        reach.undefined.insert(symbol);
      }
    }
  }
  return reach;
}

std::string symbol_in(const SExpression& reference) {
  return without_star(std::string_view(reference[1][0].atom).substr(1));
}

}  // namespace ulpscope::rtl
