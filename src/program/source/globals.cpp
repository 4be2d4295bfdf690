#include "src/program/source/globals.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr int deepest_container = 4;

/// The way from a variable to a part of it.
struct Path {
  std::string name;
  std::vector<std::string> pieces;  // Of the expression, with an index between each two.
  std::vector<std::size_t> extents{};
  bool can_be_named = true;

  std::size_t elements() const {
    std::size_t count = 1;
    for (const auto extent : extents) {
      count *= extent;
    }
    return count;
  }

  std::string access() const {
    auto text = pieces.front();
    auto stride = elements();
    for (std::size_t index = 0; index < extents.size(); ++index) {
      stride /= extents[index];
      text += fmt::format("[ulpscope_k / {} % {}]{}", stride, extents[index], pieces[index + 1]);
    }
    return text;
  }
};

/// Whether it is a class of the library whose elements are const if it is.
bool is_container(DebugType type) {
  static const auto names = split(
      "vector basic_string valarray deque list set map unordered_set unordered_map multiset "
      "multimap");
  const auto name = type.spelling();
  return dwarf_tag(&*type.entry) == DW_TAG_class_type && name.find('<') != std::string::npos &&
         std::ranges::count(names, name.substr(0, name.find('<'))) != 0;
}

class GlobalReader {
 public:
  GlobalReader(const GlobalVariable& variable, const Format& long_double, CDeclaration& declaration)
      : variable_(variable), long_double_(long_double), declaration_(declaration) {}

  void read(DebugType type, const Path& path) {
    switch (type.tag()) {
      case DW_TAG_array_type:
        return read_array(type, path);
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
        return read_members(type, path);
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
        return read_pointer(type);
      case DW_TAG_base_type:
        return read_number(type, path);
      case DW_TAG_enumeration_type:
        return read_enumeration(type, path);
      default:
        return;
    }
  }

 private:
  void give_up() {
    add_once(declaration_.opaque_globals, OpaqueGlobal{variable_.name, variable_.place});
  }

  void give_up_unless_constant(DebugType type) {
    if (!type.is_const && variable_.may_change()) {
      give_up();
    }
  }

  void read_array(DebugType type, Path path) {
    const auto extents = type.extents();
    path.can_be_named = path.can_be_named && !extents.empty();
    path.extents.insert(path.extents.end(), extents.begin(), extents.end());
    path.pieces.resize(path.extents.size() + 1);
    auto element = type.inner();
    element.is_const = element.is_const || type.is_const;
    read(element, path);
  }

  void read_members(DebugType type, const Path& whole) {
    if (type.is_const && is_container(type)) {
      return read_elements(type, whole);
    }
    if (type.is_const && variable_.may_have_mutable_members()) {
      return give_up();
    }
    // A compiler leaves out the members of a class that another file defines.
    if (dwarf_hasattr(&*type.entry, DW_AT_declaration) != 0 &&
        !type.spelling().starts_with("basic_")) {
      return give_up();
    }
    for (Dwarf_Die member : children_of(*type.entry)) {
      const int tag = dwarf_tag(&member);
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
          dwarf_hasattr(&member, DW_AT_declaration) != 0 ||
          dwarf_hasattr(&member, DW_AT_artificial) != 0) {
        continue;
      }
      const auto name = name_in(member);
      Path path = whole;
      path.can_be_named =
          path.can_be_named && is_public(member, *type.entry) && type.tag() != DW_TAG_union_type;
      if (!name.empty()) {
        path.pieces.back() += "." + name;
        path.name += name == "_M_elems" ? "" : "." + name;  // All that a std::array holds.
      }
      auto part = DebugType::of(member);
      if (part.tag() == DW_TAG_enumeration_type && dwarf_hasattr(&member, DW_AT_bit_size) != 0) {
        path.can_be_named = false;
      }
      part.is_const = part.is_const || type.is_const;
      read(part, path);
    }
  }

  /// Those of a const container may still point to what is written.
  void read_elements(DebugType container, Path path) {
    if (++depth_ > deepest_container) {  // A tree holds containers of itself.
      return give_up();
    }
    path.can_be_named = false;
    for (Dwarf_Die argument : children_of(*container.entry)) {
      if (dwarf_tag(&argument) == DW_TAG_template_type_parameter &&
          !name_in(argument).starts_with("_Alloc")) {
        read({DebugType::of(argument).entry, true}, path);
      }
    }
    --depth_;
  }

  void read_pointer(DebugType type) {
    const auto pointed = type.inner();
    if (pointed.spelling() == "_IO_FILE") {
      return;  // What is printed is noted by its line.
    }
    declaration_.has_global_pointer =
        declaration_.has_global_pointer ||
        (!type.is_const && !variable_.is_local && pointed.spelling() != "char");
    if (!pointed.is_const && pointed.tag() != DW_TAG_subroutine_type &&
        pointed.spelling() != "char") {
      give_up();
    } else if (type.tag() == DW_TAG_pointer_type) {
      give_up_unless_constant(type);
    }
  }

  void read_enumeration(DebugType type, const Path& path) {
    auto integer = type.inner();
    integer.is_const = type.is_const;
    if (integer.tag() != DW_TAG_base_type) {
      return give_up_unless_constant(type);
    }
    Path as_integer = path;  // C++ assigns no integer to an enumeration.
    as_integer.pieces.front().insert(0, fmt::format("(*({}*)&", integer.spelling()));
    as_integer.pieces.back() += ")";
    read_number(integer, as_integer);
  }

  void read_number(DebugType type, const Path& path) {
    const Format* format = type.format(long_double_);
    if (type.is_const) {
      return;
    }
    // Text cannot be drawn at random, since it would have no end.
    if (type.spelling() == "char" && !path.extents.empty()) {
      return give_up_unless_constant(type);
    }
    if (format == nullptr || !path.can_be_named) {
      // Inside a function, an integer is a flag or a count, which shows in the results if at all.
      return format != nullptr && format->is_integer() && variable_.is_local ? void() : give_up();
    }
    const bool is_hidden = std::ranges::any_of(
        declaration_.parameters, [&](const auto& one) { return one.parameter.name == path.name; });
    DeclaredParameter declared{{(is_hidden ? "::" : "") + path.name, type.spelling(), format,
                                Parameter::Passing::global, path.elements()},
                               {std::to_string(path.elements())},
                               type.bytes()};
    declared.parameter.access = path.access();
    declaration_.parameters.push_back(std::move(declared));
  }

  const GlobalVariable& variable_;
  const Format& long_double_;
  CDeclaration& declaration_;
  int depth_ = 0;
};

}  // namespace

void add_global(const GlobalVariable& variable, const Format& long_double,
                CDeclaration& declaration) {
  GlobalReader(variable, long_double, declaration)
      .read(variable.type, {variable.name, {variable.name}, {}, variable.can_be_named});
}

}  // namespace ulpscope
