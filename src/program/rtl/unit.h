#pragma once

#include <map>
#include <optional>
#include <set>

#include "src/program/fpcore/s_expression.h"

// What GCC makes of a source without optimising: its functions in the register transfer language
// (GCC Internals, chapter 14), and its variables. Every offset in a structure is a number there,
// and every operation still has its line.
namespace ulpscope::rtl {

struct Variable {
  struct Pointer {
    std::size_t offset;
    std::string symbol;
    std::int64_t addend;
  };

  std::vector<std::byte> bytes;
  std::vector<Pointer> pointers{};
  bool is_writable = true;
  bool has_initializer = false;
};

struct Function {
  std::string name;  // As the source has it.
  std::string text;
  std::set<std::string> symbols;  // That it mentions.
};

struct Unit {
  /// `object` has the code that `dump` describes, and was compiled with `reading_flags`.
  Unit(std::string_view dump, std::string object);

  std::string object;
  std::map<std::string, Function> functions;  // By symbol, like the next two.
  std::map<std::string, Variable> variables;
  std::set<std::string> exported;
  bool is_users = true;
};

/// They make GCC write that file.
std::vector<std::string> reading_flags(const std::string& dump_file);

/// A function or variable.
struct Definition {
  const Unit* unit;
  std::string symbol;

  bool is_function() const { return unit->functions.contains(symbol); }
  const Function& function() const { return unit->functions.at(symbol); }
  const Variable& variable() const { return unit->variables.at(symbol); }

  friend auto operator<=>(const Definition&, const Definition&) = default;
};

using Units = std::vector<const Unit*>;

/// What the linker would take `symbol` to mean in `user`.
std::optional<Definition> resolve(const Units& units, const Unit& user, const std::string& symbol);

struct Reach {
  std::set<Definition> definitions;
  std::set<std::string> undefined;
};

/// All that those refer to, directly or through others, and they themselves.
Reach reach_of(const Units& units, std::vector<Definition> roots);

/// Of a symbol_ref.
std::string symbol_in(const SExpression& reference);

}  // namespace ulpscope::rtl
