#include "src/program/routine/interface_builder.h"

#include <dwarf.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "src/arrays/array.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

constexpr std::size_t most_fields = 4096;
constexpr std::size_t deepest_type = 32;
constexpr std::size_t usual_text_length = 32;

// A descriptor is laid out as in kernels/fortran_descriptor.h.
constexpr std::size_t descriptor_head = 40;
constexpr std::size_t descriptor_dimension = 24;

const Format* number_format(const DebugType& type) {
  static const std::map<std::string, const Format*> of_toolkit{{"__half", &f16},
                                                               {"__nv_bfloat16", &bf16},
                                                               {"__nv_fp8_e4m3", &e4m3},
                                                               {"__nv_fp8_e5m2", &e5m2}};
  if (const auto found = of_toolkit.find(type.spelling()); found != of_toolkit.end()) {
    return found->second;
  }
  if (type.tag() == DW_TAG_enumeration_type) {
    return std::array{&u8, &u16, &i32, &i64}.at(std::countr_zero(type.bytes()));
  }
  const Format* format = type.format(f80);
  if (format != nullptr && type.bytes() == 2) {
    return format == &i32 ? &i16 : &u16;
  }
  return format == &f80 ? nullptr : format;
}

bool is_structure(const DebugType& type) {
  return number_format(type) == nullptr &&
         (type.tag() == DW_TAG_structure_type || type.tag() == DW_TAG_class_type);
}

bool is_reference(const DebugType& type) {
  return type.tag() == DW_TAG_reference_type || type.tag() == DW_TAG_rvalue_reference_type;
}

bool is_address(const DebugType& type) {
  return type.tag() == DW_TAG_pointer_type || is_reference(type);
}

/// Whether it is a Fortran array that comes with its bounds.
bool is_described(const DebugType& type) {
  return type.tag() == DW_TAG_array_type && type.has(DW_AT_data_location);
}

std::size_t rank_of(const DebugType& array) { return children_of(*array.entry).size(); }

/// Of each of its two parts. Null unless it is a complex number of the language's own.
const Format* complex_format(const DebugType& type) {
  if (type.tag() != DW_TAG_base_type || type.bytes() > 16 ||
      number_in(*type.entry, DW_AT_encoding) != DW_ATE_complex_float) {
    return nullptr;
  }
  return type.bytes() == 8 ? &f32 : &f64;
}

/// gfortran's number for the type of a descriptor's elements.
int type_number(const DebugType& element) {
  static const std::map<Dwarf_Word, int> of_encodings{
      {DW_ATE_signed, 1}, {DW_ATE_boolean, 2}, {DW_ATE_float, 3}, {DW_ATE_complex_float, 4}};
  const auto found = of_encodings.find(number_in(*element.entry, DW_AT_encoding).value_or(0));
  if (found != of_encodings.end()) {
    return found->second;
  }
  return element.tag() == DW_TAG_string_type ? 6 : 5;
}

/// The type of an array's elements, and how many it has in all its dimensions.
std::pair<DebugType, std::size_t> elements_of(DebugType type) {
  std::size_t count = 1;
  for (; type.tag() == DW_TAG_array_type && !is_described(type); type = type.inner()) {
    const auto extents = type.extents();
    count = std::accumulate(extents.begin(), extents.end(), count, std::multiplies());
  }
  return {type, count};
}

std::vector<Member> members_of(const DebugType& type) {
  std::vector<Member> members;
  for (Dwarf_Die child : children_of(*type.entry)) {
    Dwarf_Attribute place;
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&child, DW_AT_data_member_location, &place), &steps, &count) !=
        0) {
      continue;
    }
    const auto name = name_in(child);
    const bool has_bits = dwarf_hasattr(&child, DW_AT_bit_size) != 0;
    members.push_back({name.empty() || name.starts_with("__b_") || name == "_M_value" ||
                               name == "_M_elems" || name == "_data"
                           ? ""
                           : "." + name,
                       steps->number, has_bits ? DebugType{} : DebugType::of(child)});
  }
  return members;
}

[[noreturn]] void refuse_type(const std::string& name, const DebugType& type) {
  throw Error(
      "{} is or holds a '{}', for which ulpscope cannot supply numbers; audit a function or "
      "kernel that takes numbers, arrays and structures of those, and calls this one",
      excerpt(name),
      // CUDA's compiler keeps the size of a long double, and not its name.
      type.spelling() == "double" ? "long double" : excerpt(type.spelling()));
}

void add_fields(Quantity& quantity, const std::string& name, std::size_t offset,
                const DebugType& type) {
  if (quantity.fields.size() == most_fields) {
    throw Error("an element of {} holds more than {} numbers", quantity.name,
                with_commas(most_fields));
  }
  if (const Format* format = number_format(type)) {
    quantity.fields.push_back({name, offset, format});
  } else if (const Format* part = complex_format(type)) {
    quantity.fields.push_back({name + ".re", offset, part});
    quantity.fields.push_back({name + ".im", offset + part->storage_bytes(), part});
  } else if (type.tag() == DW_TAG_string_type) {
    for (std::size_t index = 0; index < size_of(type); ++index) {
      quantity.fields.push_back({fmt::format("{}[{}]", name, index), offset + index, &u8});
    }
  } else if (type.tag() == DW_TAG_array_type) {
    const auto [element, count] = elements_of(type);
    for (std::size_t index = 0; index < count; ++index) {
      add_fields(quantity, fmt::format("{}[{}]", name, index), offset + index * size_of(element),
                 element);
    }
  } else if (is_structure(type)) {
    for (const Member& member : members_of(type)) {
      add_fields(quantity, name + member.name, offset + member.offset, member.type);
    }
  } else {
    refuse_type(quantity.name + name, type);
  }
}

std::optional<Member> first_pointer_in(const DebugType& structure) {
  for (const Member& member : members_of(structure)) {
    if (is_address(member.type)) {
      return member;
    }
    if (auto inner = is_structure(member.type) ? first_pointer_in(member.type) : std::nullopt) {
      inner->offset += member.offset;
      return inner;
    }
  }
  return std::nullopt;
}

/// Whether it has a member that is named as the standard library names its own.
bool is_of_library(const DebugType& structure) {
  return std::ranges::any_of(members_of(structure), [](const Member& one) {
    return one.name.starts_with("._M_") ||
           (one.name.empty() && is_structure(one.type) && is_of_library(one.type));
  });
}

[[noreturn]] void refuse_container(const std::string& name) {
  throw Error(
      "{} is a linked structure, or a container other than a std::array, vector or span of "
      "numbers; audit a function that takes those or a pointer, and calls this one",
      name.substr(0, name.find('.')));
}

}  // namespace

std::size_t size_of(const DebugType& type) {
  const auto [element, count] = elements_of(type);
  if (is_described(element)) {
    return count * (descriptor_head + descriptor_dimension * rank_of(element));
  }
  if (element.tag() == DW_TAG_string_type && !element.has(DW_AT_byte_size)) {
    return count * usual_text_length;
  }
  return element.tag() == 0
             ? 0
             : count * (is_address(element) ? sizeof(std::uint64_t) : element.bytes());
}

bool holds_address(const DebugType& whole) {
  const DebugType type = elements_of(whole).first;
  return is_address(type) || is_described(type) ||
         (is_structure(type) && std::ranges::any_of(members_of(type), [](const Member& one) {
            return holds_address(one.type);
          }));
}

void InterfaceBuilder::add_holder(Holder holder, const DebugType& type) {
  holder.initial.resize(std::max(holder.initial.size(), size_of(type)));
  const auto name = holder.name;
  add_holder(std::move(holder), {{name, 0, type}});
}

void InterfaceBuilder::add_holder(Holder holder, std::vector<Member> members) {
  contents_.push_back(std::move(members));
  interface_.holders.push_back(std::move(holder));
}

void InterfaceBuilder::add_reference(const std::string& name, const DebugType& type) {
  references_.insert(contents_.size());
  add_holder({Holder::Kind::parameter, name, Bytes(sizeof(std::uint64_t))}, {{name, 0, type}});
}

void InterfaceBuilder::add_presence() {
  Holder& last = interface_.holders.back();
  last.initial.resize(presence_offset + 1);
  interface_.quantities.push_back({last.name + ".present",
                                   interface_.holders.size() - 1,
                                   presence_offset,
                                   1,
                                   1,
                                   {{"", 0, &boolean}},
                                   false,
                                   Quantity::Role::presence});
}

void InterfaceBuilder::add_result(const DebugType& type) {
  result_ = is_reference(type) ? type.inner() : type;
  add_holder({Holder::Kind::parameter, "return", Bytes(sizeof(std::uint64_t))},
             std::vector<Member>{});
}

void InterfaceBuilder::add_parameters(Dwarf_Die function, bool (*is_by_address)(Dwarf_Die)) {
  std::set<std::string> names;
  for (Dwarf_Die child : children_of(function)) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
      auto name = name_in(child);
      name = name.empty() || names.contains(name) ? fmt::format("_{}", names.size() + 1) : name;
      names.insert(name);
      is_by_address(child) ? add_reference(name, DebugType::of(child))
                           : add_holder({Holder::Kind::parameter, name}, DebugType::of(child));
    }
  }
}

bool InterfaceBuilder::add_returned_vector() {
  constexpr std::size_t word = sizeof(std::uint64_t);
  const auto data =
      result_->spelling().starts_with("vector<") ? first_pointer_in(*result_) : std::nullopt;
  if (!data || data->name != "._M_start" || holds_address(data->type.inner())) {
    return false;
  }
  const std::size_t room = interface_.holders.size();
  interface_.holders.push_back(
      {Holder::Kind::referred_to, "return", Bytes(2 * word), false, AddressPlace{0, 0}});
  add_array("return", {room, 0}, data->type.inner());
  interface_.quantities.push_back({"return.size", room, word, 1, word, {{"", 0, &i64}}});
  return interface_.returns_vector = true;
}

Interface InterfaceBuilder::finish() {
  if (result_ && size_of(*result_) != 0 && !add_returned_vector()) {
    if (holds_address(*result_)) {
      const auto pointer = is_structure(*result_) && !is_of_library(*result_)
                               ? first_pointer_in(*result_)
                               : std::nullopt;
      throw Error(
          "it returns {}, and what lies behind that cannot be compared; audit a function that "
          "calls this "
          "one, and stores the numbers through a parameter",
          pointer ? "a structure with the pointer " +
                        pointer->name.substr(pointer->name.empty() ? 0 : 1)
                  : fmt::format("a '{}'", excerpt(result_->spelling())));
    }
    add_referred("return", {0, 0}, *result_);
  }
  for (std::size_t argument = 0; argument < contents_.size(); ++argument) {
    for (const auto& [name, offset, type] : contents_[argument]) {
      const auto [element, count] = elements_of(type);
      if (!references_.contains(argument)) {
        add(name, {argument, offset}, type);
      } else if (type.tag() == DW_TAG_array_type && count == 1 && !holds_address(element)) {
        add_array(name, {argument, offset}, element);  // Old code writes x(1) for any length.
      } else {
        add_referred(name, {argument, offset}, type);
      }
    }
  }
  std::map<std::string, int> uses;  // A class and its base may each have a member of one name.
  for (Quantity& one : interface_.quantities) {
    const int use = ++uses[one.name];
    one.name += use == 1 ? "" : fmt::format("_{}", use);
  }
  return std::move(interface_);
}

void InterfaceBuilder::add_referred(const std::string& name, AddressPlace place,
                                    const DebugType& type) {
  interface_.holders.push_back(
      {Holder::Kind::referred_to, name, Bytes(size_of(type)), false, place});
  add(name, {interface_.holders.size() - 1, 0}, type);
}

void InterfaceBuilder::add_array(const std::string& name, AddressPlace place,
                                 const DebugType& element) {
  interface_.holders.push_back({.kind = Holder::Kind::array, .name = name, .address_place = place});
  add_numbers({name, interface_.holders.size() - 1, 0, 0, size_of(element), {}, true}, element);
}

void InterfaceBuilder::add_numbers(Quantity quantity, const DebugType& element) {
  add_fields(quantity, "", 0, element);
  if (!quantity.fields.empty()) {
    interface_.quantities.push_back(std::move(quantity));
  }
}

void InterfaceBuilder::add_bound(const std::string& name, AddressPlace place, Quantity::Role role) {
  interface_.quantities.push_back(
      {name, place.argument, place.offset, 1, sizeof(std::int64_t), {{"", 0, &i64}}, false, role});
}

bool InterfaceBuilder::is_enclosing(const DebugType& type) const {
  return is_structure(type) && std::ranges::count(enclosing_, type.spelling()) != 0;
}

void InterfaceBuilder::add_described(const std::string& name, AddressPlace place,
                                     const DebugType& type) {
  const DebugType element = type.inner();
  if (element.tag() == 0 || is_enclosing(element) || type.has(DW_AT_rank)) {
    return interface_.left_null.push_back(name);
  }
  const Descriptor made{place,
                        size_of(element),
                        rank_of(type),
                        type_number(element),
                        type.has(DW_AT_allocated) || type.has(DW_AT_associated),
                        holds_address(element)};
  interface_.descriptors.push_back(made);
  if (made.is_single) {
    interface_.descriptors.back().has_lower_bounds = false;
    return add_referred(name, place, element);
  }
  add_array(name, place, element);
  if (name == "return" && made.rank == 1 && !made.has_lower_bounds) {  // It knows its own length.
    interface_.descriptors.back().is_single = true;
    return;
  }
  for (std::size_t axis = 0; axis < made.rank; ++axis) {
    const auto number = made.rank == 1 ? "" : std::to_string(axis + 1);
    const std::size_t start = place.offset + descriptor_head + axis * descriptor_dimension;
    if (made.has_lower_bounds) {
      add_bound(name + ".lower" + number, {place.argument, start + 8}, Quantity::Role::lower_bound);
    }
    add_bound(name + (made.has_lower_bounds ? ".upper" : ".size") + number,
              {place.argument, start + 16}, Quantity::Role::upper_bound);
  }
}

void InterfaceBuilder::add_pointee(const std::string& name, AddressPlace place,
                                   const DebugType& type) {
  const DebugType element = elements_of(type.inner()).first;
  if (language_ == Language::fortran && name.ends_with("._vptr")) {
    constexpr std::string_view of_type = "__vtype_";
    interface_.method_tables.emplace_back(place,
                                          "__vtab_" + element.spelling().substr(of_type.size()));
  } else if (name.find("._vptr") != name.npos || name.find(".__vptr") != name.npos) {
    interface_.left_null.push_back("the virtual methods of " + name.substr(0, name.find('.')));
    interface_.is_polymorphic = interface_.is_polymorphic || name.starts_with("this._");
  } else if ((size_of(element) == 0 &&
              (language_ == Language::fortran || !enclosing_.empty() || is_structure(element))) ||
             is_enclosing(element) || element.spelling() == "_IO_FILE") {
    interface_.left_null.push_back(name);
  } else if (language_ == Language::fortran || is_reference(type) || name == "this" ||
             (is_structure(element) && holds_address(element))) {
    add_referred(name, place, type.inner());
  } else {
    add_array(name, place, element);
  }
}

bool InterfaceBuilder::add_sequence(const std::string& name, AddressPlace place,
                                    const DebugType& type) {
  const auto spelling = type.spelling();
  const bool is_span = spelling.starts_with("span<");
  const bool is_stand_in = spelling.starts_with("ulpscope_vector<");
  const auto data = is_span || is_stand_in || spelling.starts_with("vector<")
                        ? first_pointer_in(type)
                        : std::nullopt;
  if (!data || !data->name.starts_with("._M_")) {
    return false;
  }
  const DebugType element = data->type.inner();
  if (is_stand_in && number_format(element) == &boolean) {  // The real one has another layout.
    refuse_container(name);
  }
  if (holds_address(element) || size_of(type) > 3 * sizeof(void*)) {
    return false;
  }
  add_array(name, {place.argument, place.offset + data->offset}, element);
  // A span may have its size first, or in its type.
  if (size_of(type) >= 2 * sizeof(void*) && data->offset <= sizeof(void*)) {
    add_bound(name + ".size", {place.argument, place.offset + sizeof(void*) - data->offset},
              Quantity::Role::upper_bound);
  }
  if (!is_span) {
    interface_.descriptors.push_back({place, size_of(element)});
  }
  return true;
}

void InterfaceBuilder::add_members(const std::string& name, AddressPlace place,
                                   const DebugType& type) {
  if (add_sequence(name, place, type)) {
    return;
  }
  // The pointers of a container must fit each other. One that is a member may never be used.
  const auto pointer = first_pointer_in(type);
  const bool is_container = pointer && is_of_library(type);
  if (is_container && !enclosing_.empty()) {
    return interface_.left_null.push_back(name);
  }
  if (is_container || enclosing_.size() == deepest_type) {
    refuse_container(name);
  }
  enclosing_.push_back(type.spelling());
  for (const Member& member : members_of(type)) {
    add(name + member.name, {place.argument, place.offset + member.offset}, member.type);
  }
  enclosing_.pop_back();
}

void InterfaceBuilder::add(const std::string& name, AddressPlace place, const DebugType& type) {
  const auto [element, count] = elements_of(type);
  if (is_address(type)) {
    add_pointee(name, place, type);
  } else if (is_described(type)) {
    add_described(name, place, type);
  } else if (is_structure(type)) {
    add_members(name, place, type);
  } else if (type.tag() == DW_TAG_string_type) {
    interface_.quantities.push_back({name,
                                     place.argument,
                                     place.offset,
                                     size_of(type),
                                     1,
                                     {{"", 0, &u8}},
                                     true,
                                     Quantity::Role::text});
  } else if (const Format* part = complex_format(type)) {
    const std::size_t bytes = part->storage_bytes();
    interface_.quantities.push_back(
        {name + ".re", place.argument, place.offset, 1, bytes, {{"", 0, part}}});
    interface_.quantities.push_back(
        {name + ".im", place.argument, place.offset + bytes, 1, bytes, {{"", 0, part}}});
  } else if (holds_address(element)) {
    for (std::size_t index = 0; index < count; ++index) {
      add(fmt::format("{}[{}]", name, index),
          {place.argument, place.offset + index * size_of(element)}, element);
    }
  } else if (type.tag() == DW_TAG_array_type && type.extents().empty()) {
    throw Error(
        "{} has no declared length, as a flexible array member; audit a function that "
        "takes a pointer to its numbers",
        name);
  } else {
    add_numbers({name,
                 place.argument,
                 place.offset,
                 count,
                 size_of(element),
                 {},
                 type.tag() == DW_TAG_array_type},
                element);
  }
}

}  // namespace ulpscope::routine
