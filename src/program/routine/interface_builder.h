#pragma once

#include <set>

#include "src/program/routine/run/interface.h"
#include "src/program/source/debug_types.h"

namespace ulpscope::routine {

/// In bytes. A Fortran text of any length has as many as ulpscope gives it.
std::size_t size_of(const DebugType& type);
bool holds_address(const DebugType& whole);

inline constexpr std::size_t presence_offset = 16;

struct Member {
  std::string name;  // With its dot. A base class has none, nor has what a std::array holds.
  std::size_t offset;
  DebugType type;
};

/// Finds the numbers that the types of a routine's parameters and variables lead to.
class InterfaceBuilder {
 public:
  enum class Language : std::uint8_t { c, fortran };

  explicit InterfaceBuilder(Language language = Language::c) : language_(language) {}

  /// What a holder leads to is added later, so that the parameters and variables come first.
  void add_holder(Holder holder, const DebugType& type);
  /// The members have their whole names.
  void add_holder(Holder holder, std::vector<Member> members);
  /// Adds a parameter that is the address of a `type`.
  void add_reference(const std::string& name, const DebugType& type);
  /// Makes the last parameter optional. A truth value at `presence_offset` says whether it is
  /// present.
  void add_presence();
  /// Adds a function's first parameter, which points at room for its result.
  void add_result(const DebugType& type);

  /// Adds the parameters. `is_by_address` tells those that arrive as an address.
  void add_parameters(Dwarf_Die function, bool (*is_by_address)(Dwarf_Die));

  /// Throws `Error` for a type that cannot be supplied.
  Interface finish();

 private:
  void add(const std::string& name, AddressPlace place, const DebugType& type);
  void add_members(const std::string& name, AddressPlace place, const DebugType& type);
  /// Returns false unless it is a std::vector or std::span.
  bool add_sequence(const std::string& name, AddressPlace place, const DebugType& type);
  void add_pointee(const std::string& name, AddressPlace place, const DebugType& type);
  void add_referred(const std::string& name, AddressPlace place, const DebugType& type);
  void add_array(const std::string& name, AddressPlace place, const DebugType& element);
  void add_described(const std::string& name, AddressPlace place, const DebugType& type);
  /// Returns false unless the result is a std::vector of numbers.
  bool add_returned_vector();
  void add_bound(const std::string& name, AddressPlace place, Quantity::Role role);
  void add_numbers(Quantity quantity, const DebugType& element);
  bool is_enclosing(const DebugType& type) const;

  Language language_;
  Interface interface_;
  std::vector<std::vector<Member>> contents_;  // Of the holders that were added from outside.
  std::set<std::size_t> references_;
  std::optional<DebugType> result_;
  std::vector<std::string> enclosing_;  // The structures that lead to what is being added.
};

}  // namespace ulpscope::routine
