#include "src/program/fortran/procedure.h"

#include <dwarf.h>

#include <algorithm>

#include "src/program/routine/interface_builder.h"
#include "src/program/rtl/descriptions.h"
#include "support/text.h"

namespace ulpscope::fortran {
namespace {

using routine::Holder;

/// A type of C that travels as this one does.
std::string in_c(const DebugType& type) {
  static const std::map<std::pair<Dwarf_Word, std::size_t>, const char*> numbers{
      {{DW_ATE_float, 4}, "float"},
      {{DW_ATE_float, 8}, "double"},
      {{DW_ATE_complex_float, 8}, "float _Complex"},
      {{DW_ATE_complex_float, 16}, "double _Complex"}};
  switch (type.tag()) {
    case 0:
      return "void";
    case DW_TAG_pointer_type:
      return "void*";
    case DW_TAG_string_type:
      return type.bytes() == 1 ? "char" : fmt::format("__typeof__(char[{}])", type.bytes());
    case DW_TAG_array_type:
      return fmt::format(
          "__typeof__({}[{}])", in_c(type.inner()),
          routine::size_of(type) / std::max<std::size_t>(routine::size_of(type.inner()), 1));
    case DW_TAG_structure_type: {
      std::string members;
      for (const Dwarf_Die member : children_of(*type.entry)) {
        members += fmt::format("{} m{}; ", in_c(DebugType::of(member)), members.size());
      }
      return "struct { " + members + "}";
    }
    default:
      break;
  }
  const Dwarf_Word encoding = number_in(*type.entry, DW_AT_encoding).value_or(0);
  if (const auto found = numbers.find({encoding, type.bytes()}); found != numbers.end()) {
    return found->second;
  }
  if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float || type.bytes() > 8) {
    throw Error("it takes or gives a {}, and ulpscope follows no more than 64 bits",
                type.spelling());
  }
  return fmt::format("__INT{}_TYPE__", 8 * type.bytes());
}

/// Such as the table of a type's methods.
bool is_compilers_own(const std::string& symbol) {
  return symbol.find("_MOD___") != symbol.npos || symbol.starts_with("__vtab_") ||
         symbol.starts_with("__def_init_");
}

class Describer {
 public:
  Describer(Procedure& procedure, std::set<std::string> optional)
      : optional_(std::move(optional)), procedure_(procedure), entries_(procedure.reach) {
    const auto entry = entries_.of(procedure.entry);
    if (!entry) {
      throw Error("gfortran's debugging information does not describe it");
    }
    procedure.parameters.clear();
    procedure.result_type = in_c(DebugType::of(*entry));
    builder_.add_result(DebugType::of(*entry));
    for (Dwarf_Die child : children_of(*entry)) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
        add_parameter(child);
      }
    }
    for (const rtl::Definition& one : procedure.reach.definitions) {
      if (!one.is_function() && one.variable().is_writable &&
          one.unit->exported.contains(one.symbol) && !is_compilers_own(one.symbol)) {
        add_variable(one);
      }
    }
    procedure.interface = builder_.finish();
  }

 private:
  void add_parameter(Dwarf_Die entry) {
    const DebugType type = DebugType::of(entry);
    const auto name = name_in(entry) == "__result" ? "return" : name_in(entry);
    if (name.starts_with('_') || name.starts_with('.')) {
      // The length of a text, or whether an optional value is present.
      const auto known = hidden_values_.find(name == ".__result" ? "return" : name.substr(1));
      procedure_.parameters.push_back(
          {in_c(type), known != hidden_values_.end() ? known->second : "1"});
      return;
    }
    names_.insert(name);
    if (type.tag() == DW_TAG_string_type) {
      hidden_values_[name] = std::to_string(routine::size_of(type));
    }
    if (type.tag() == DW_TAG_array_type || name == "return" || rtl::is_passed_by_address(entry)) {
      builder_.add_reference(name, type);
      procedure_.parameters.push_back({"void*"});
    } else {
      builder_.add_holder({Holder::Kind::parameter, name}, type);
      procedure_.parameters.push_back({in_c(type)});
    }
    const auto presence = fmt::format("(PARAMETER({}))[{}]", holders_++, routine::presence_offset);
    if (Procedure::Parameter& last = procedure_.parameters.back();
        optional_.contains(name) && routine::size_of(type) != 0 &&
        (last.type == "void*" || routine::size_of(type) <= routine::presence_offset)) {
      builder_.add_presence();
      (last.type == "void*" ? last.presence : hidden_values_[name]) = presence;
    }
  }

  /// If the name is taken, that of its module or common block precedes it.
  std::string distinct(const std::string& name, const std::string& home) {
    return names_.insert(name).second ? name : home + "::" + name;
  }

  void add_variable(const rtl::Definition& one) {
    auto entry = entries_.of(one);
    if (!entry) {
      procedure_.unsupplied[one] = fmt::format(
          "the storage {}, which gfortran does not describe, as for an equivalence in a module",
          one.symbol);
      return;
    }
    Holder holder{Holder::Kind::variable, "/" + name_in(*entry) + "/", one.variable().bytes,
                  one.variable().has_initializer};
    std::vector<routine::Member> members;
    if (dwarf_tag(&*entry) == DW_TAG_common_block) {
      const auto all = children_of(*entry);
      const auto address_of = [](Dwarf_Die member) {
        const auto location = rtl::location_of(member);
        return location.empty()
                   ? 0
                   : location[0].number + (location.size() > 1 ? location[1].number : 0);
      };
      for (const Dwarf_Die member : all) {
        members.push_back({distinct(name_in(member), name_in(*entry)),
                           address_of(member) - address_of(all.front()), DebugType::of(member)});
      }
    } else {
      holder.name = distinct(name_in(*entry), one.symbol.substr(2, one.symbol.find("_MOD_") - 2));
      members = {{holder.name, 0, DebugType::of(*entry)}};
    }
    procedure_.supplied[one] = holder.name;
    procedure_.symbols[holder.name] = one.symbol;
    builder_.add_holder(std::move(holder), std::move(members));
  }

  const std::set<std::string> optional_;
  std::map<std::string, std::string> hidden_values_;  // By the argument that they belong to.
  std::size_t holders_ = 1;
  Procedure& procedure_;
  const rtl::Descriptions entries_;
  routine::InterfaceBuilder builder_{routine::InterfaceBuilder::Language::fortran};
  std::set<std::string> names_;
};

std::optional<rtl::Definition> table_named(const rtl::Units& units, const std::string& name) {
  for (const rtl::Unit* unit : units) {
    for (const auto& symbol : unit->exported) {
      if (symbol.ends_with("_MOD_" + name)) {
        return rtl::Definition{unit, symbol};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Procedure::Procedure(Project& project, const std::string& name) : Callee{project.procedure(name)} {
  // An object's methods can reach more variables, and those can hold more objects.
  std::vector roots{entry};
  for (std::size_t count = 0; count != roots.size();) {
    count = roots.size();
    reach = project.reach_of(roots);
    const Describer describer(*this, project.optional_arguments(entry));
    for (const auto& [place, table] : interface.method_tables) {
      const auto found = table_named(project.compiler.units(), table);
      if (found && symbols.emplace(table, found->symbol).second) {
        roots.push_back(*found);
      }
    }
  }
}

}  // namespace ulpscope::fortran
