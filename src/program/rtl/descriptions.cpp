#include "src/program/rtl/descriptions.h"

#include <dwarf.h>

namespace ulpscope::rtl {
namespace {

std::optional<Dwarf_Addr> address_in(Dwarf_Die entry) {
  Dwarf_Addr address = 0;
  if (dwarf_tag(&entry) == DW_TAG_subprogram && dwarf_lowpc(&entry, &address) == 0) {
    return address;
  }
  const auto location = location_of(entry);
  return dwarf_tag(&entry) == DW_TAG_variable && location.size() == 1 &&
                 location[0].atom == DW_OP_addr
             ? std::optional(location[0].number)
             : std::nullopt;
}

}  // namespace

std::span<Dwarf_Op> location_of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  const bool is_known =
      dwarf_getlocation(dwarf_attr(&entry, DW_AT_location, &attribute), &steps, &count) == 0;
  return {steps, is_known ? count : 0};
}

bool is_passed_by_address(Dwarf_Die parameter) {
  const auto location = location_of(parameter);
  return !location.empty() && location.back().atom == DW_OP_deref;
}

Descriptions::Descriptions(const Reach& reach) {
  std::set<const Unit*> units;
  for (const Definition& one : reach.definitions) {
    if (one.unit->is_users && units.insert(one.unit).second) {
      const ObjectFile& object = objects_.emplace_back(one.unit->object);
      std::multimap<Dwarf_Addr, std::string> symbols;
      for (const ObjectFile::Symbol& symbol : object.symbols()) {
        symbols.emplace(symbol.address, symbol.name);
      }
      collect(object.unit(), *one.unit, symbols);
    }
  }
}

void Descriptions::collect(Dwarf_Die holder, const Unit& unit,
                           const std::multimap<Dwarf_Addr, std::string>& symbols) {
  for (Dwarf_Die child : children_of(holder)) {
    if (dwarf_tag(&child) == DW_TAG_common_block) {
      Dwarf_Attribute attribute;
      const char* symbol = dwarf_formstring(dwarf_attr(&child, DW_AT_linkage_name, &attribute));
      Dwarf_Die& kept =
          common_blocks_.emplace(symbol != nullptr ? symbol : name_in(child), child).first->second;
      kept = children_of(child).size() > children_of(kept).size() ? child : kept;
      continue;
    }
    if (const auto address = address_in(child)) {
      for (auto [one, end] = symbols.equal_range(*address); one != end; ++one) {
        // The members of an equivalence begin at one address, and none of them is the whole.
        if (one->second.find(".eq.") == std::string::npos &&
            unit.functions.contains(one->second) == (dwarf_tag(&child) == DW_TAG_subprogram)) {
          entries_.emplace(Definition{&unit, one->second}, child);
        }
      }
    }
    collect(child, unit, symbols);
  }
}

std::optional<Dwarf_Die> Descriptions::of(const Definition& definition) const {
  if (common_blocks_.contains(definition.symbol)) {
    return common_blocks_.at(definition.symbol);
  }
  return entries_.contains(definition) ? std::optional(entries_.at(definition)) : std::nullopt;
}

}  // namespace ulpscope::rtl
