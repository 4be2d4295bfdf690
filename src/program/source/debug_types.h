#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <vector>

#include "reference/format.h"
#include "src/program/source/file_line.h"

// C, C++ and Fortran types, as DWARF describes them.
namespace ulpscope {

std::string name_in(Dwarf_Die entry);
FileLine place_in(Dwarf_Die entry);
std::vector<Dwarf_Die> children_of(Dwarf_Die entry);
/// The value of a numeric attribute, which the entry may also have from its declaration.
std::optional<Dwarf_Word> number_in(Dwarf_Die entry, unsigned attribute);
/// Whether code outside `holder` may name its member.
bool is_public(Dwarf_Die member, Dwarf_Die holder);

/// A type, without the typedefs and qualifiers around it.
struct DebugType {
  std::optional<Dwarf_Die> entry;  // Empty for void.
  bool is_const = false;

  /// The type of a variable, a member or a function's result, or that which a type is made of.
  static DebugType of(Dwarf_Die holder);

  /// A DW_TAG, or 0 for void.
  int tag() const;
  bool has(unsigned attribute) const;
  DebugType inner() const { return of(*entry); }

  /// Such as "float" or "V*", with no qualifiers.
  std::string spelling() const;
  std::size_t bytes() const;

  /// The format in which it travels. Null unless it is an integer, float, double or long double.
  const Format* format(const Format& long_double) const;

  /// An array's lengths, from the outermost. Empty if any is not known.
  std::vector<std::size_t> extents() const;
};

}  // namespace ulpscope
