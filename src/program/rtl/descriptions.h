#pragma once

#include <deque>
#include <span>

#include "src/program/rtl/unit.h"
#include "src/program/source/debug_types.h"
#include "src/program/source/object_file.h"

namespace ulpscope::rtl {

/// Empty unless one expression gives it.
std::span<Dwarf_Op> location_of(Dwarf_Die entry);

/// Whether the parameter arrives as its address, though its type does not say so.
bool is_passed_by_address(Dwarf_Die parameter);

/// The debugging information of the user's functions, variables and common blocks that are reached.
class Descriptions {
 public:
  explicit Descriptions(const Reach& reach);

  std::optional<Dwarf_Die> of(const Definition& definition) const;

 private:
  void collect(Dwarf_Die holder, const Unit& unit,
               const std::multimap<Dwarf_Addr, std::string>& symbols);

  std::deque<ObjectFile> objects_;
  std::map<Definition, Dwarf_Die> entries_;
  std::map<std::string, Dwarf_Die> common_blocks_;  // Of each, the one with the most members.
};

}  // namespace ulpscope::rtl
