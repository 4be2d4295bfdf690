#pragma once

#include <deque>
#include <map>

#include "device/ptx/program.h"
#include "device/ptx/syntax.h"

namespace ulpscope::ptx {

/// CUDA's own limits on a thread's local memory and on a block's shared memory.
inline constexpr std::size_t max_local_bytes = 512 << 10;
inline constexpr std::size_t max_shared_bytes = 227 << 10;
inline constexpr std::size_t max_variable_bytes = 256 << 20;

struct Symbol {
  enum class Kind : std::uint8_t {
    value,   // `number` is its register.
    memory,  // `number` is its address.
    label,
  };

  Kind kind;
  std::uint64_t number = 0;
  const std::vector<Operand>* targets = nullptr;  // Of the label of a jump table.
};

/// The names that one function's instructions can see, and the memory that they stand for.
class Symbols {
 public:
  Symbols(const Unit& unit, Program& program) : unit_(&unit), program_(&program) {}

  void enter_block();
  void leave_block();

  void bind(const std::string& name, const Symbol& symbol) { scopes_.back().names[name] = symbol; }
  void declare(const Declaration& declared, const Type& type);
  /// The kernel's parameters must come first and in order, so that each is the object of its
  /// number.
  void declare_parameter(const Declaration& declared);

  /// A function's name stands for an address that tells it from all others. Throws `Error` for a
  /// name that is not declared.
  Symbol find(const std::string& name);

  /// Returns its address.
  std::uint64_t add_object(MemoryObject object);
  std::uint64_t address_of_variable(const Declaration& variable, int depth = 0);

 private:
  struct Scope {
    std::map<std::string, Symbol> names;
    std::map<std::string, bool> stems;  // Of numbered registers: whether they are wide.
    std::size_t local_bytes_before;
  };

  std::optional<std::uint64_t> address_in_unit(const std::string& name, int depth);

  const Unit* unit_;
  Program* program_;
  std::deque<Scope> scopes_;
  std::map<std::string, std::uint64_t> variables_;
  std::size_t local_bytes_ = 0;
  std::size_t shared_bytes_ = 0;
  std::size_t variable_bytes_ = 0;
};

/// Throws `Error` for a type that is not modelled.
Type type_named(const std::string& name);

/// The bits of a number written as an operand of that type.
std::uint64_t literal_bits(const Operand& number, const Type& type);

/// A symbol as its source has it, such as "space::table", without a function's parameters. It is
/// the same in every build, which the symbol of a static variable is not.
std::string source_name(const std::string& symbol);

}  // namespace ulpscope::ptx
