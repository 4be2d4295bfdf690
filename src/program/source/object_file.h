#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ulpscope {

/// A compiler's object file, built with DWARF and with a section for each function and variable.
class ObjectFile {
 public:
  struct Symbol {
    std::string name;
    Dwarf_Addr address;  // As the DWARF has it.
    std::size_t section;
    bool is_function;
    bool is_thread_local;
  };

  /// Throws `Error` if it is no ELF file with DWARF.
  explicit ObjectFile(std::string bytes);

  /// The root of its debugging information.
  Dwarf_Die unit() const { return unit_; }

  /// The functions and variables that it defines.
  const std::vector<Symbol>& symbols() const { return symbols_; }

  bool is_writable(const Symbol& symbol) const { return writable_.contains(symbol.section); }
  bool starts_at_zero(const Symbol& symbol) const { return zeroed_.contains(symbol.section); }

  /// The names that it uses and does not define.
  const std::vector<std::string>& imports() const { return imports_; }

  /// The symbols that `root` refers to, directly or through others, nearest first. `root` is among
  /// them.
  std::vector<Symbol> reached_from(const Symbol& root) const;

  /// The imports whose addresses those take: variables, and functions that are not merely called.
  std::set<std::string> imports_addressed_from(const Symbol& root) const;

 private:
  void read_symbols(Dwfl_Module* module, Dwarf_Addr bias);
  void read_references(std::string& bytes);
  /// For each section, 0 if `root` does not reach it, and otherwise a number that grows with
  /// distance.
  std::vector<std::size_t> ranks_from(const Symbol& root) const;

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwarf_Die unit_{};
  std::vector<Symbol> symbols_;
  std::vector<std::string> imports_;
  std::set<std::size_t> writable_;  // Sections.
  std::set<std::size_t> zeroed_;
  std::vector<std::vector<std::size_t>> references_;      // From each section, to other sections.
  std::vector<std::set<std::string>> addressed_imports_;  // By section.
};

}  // namespace ulpscope
