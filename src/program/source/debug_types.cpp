#include "src/program/source/debug_types.h"

#include <dwarf.h>

#include <algorithm>

#include "support/text.h"

namespace ulpscope {
namespace {

/// GCC writes "long unsigned int" where clang and most people write "unsigned long".
std::string usual_spelling(const std::string& name) {
  auto words = split(name);
  std::ranges::stable_partition(words, [](const std::string& word) { return word == "unsigned"; });
  if (std::ranges::count(words, "long") + std::ranges::count(words, "short") != 0) {
    std::erase(words, "int");
  }
  return join(words, " ");
}

const Format* integer_format(std::size_t bytes, bool is_signed) {
  switch (bytes) {
    case 1:
      return is_signed ? &i8 : &u8;
    case 2:
    case 4:
      return is_signed ? &i32 : &u32;
    case 8:
      return is_signed ? &i64 : &u64;
    default:
      return nullptr;
  }
}

}  // namespace

std::string name_in(Dwarf_Die entry) {
  const char* name = dwarf_diename(&entry);
  return name == nullptr ? "" : name;
}

FileLine place_in(Dwarf_Die entry) {
  const char* file = dwarf_decl_file(&entry);
  return {file == nullptr ? "" : file,
          static_cast<std::uint32_t>(number_in(entry, DW_AT_decl_line).value_or(0))};
}

std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&entry, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::optional<Dwarf_Word> number_in(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &value) == 0
             ? std::optional(value)
             : std::nullopt;
}

bool is_public(Dwarf_Die member, Dwarf_Die holder) {
  const auto usual = dwarf_tag(&holder) == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;
  return number_in(member, DW_AT_accessibility).value_or(usual) == DW_ACCESS_public;
}

DebugType DebugType::of(Dwarf_Die holder) {
  DebugType type;
  Dwarf_Attribute attribute;
  while (dwarf_formref_die(dwarf_attr_integrate(&holder, DW_AT_type, &attribute), &holder) !=
         nullptr) {
    const int tag = dwarf_tag(&holder);
    type.is_const = type.is_const || tag == DW_TAG_const_type;
    if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
        tag != DW_TAG_typedef) {
      type.entry = holder;
      break;
    }
  }
  return type;
}

int DebugType::tag() const {
  auto copy = entry;
  return copy ? dwarf_tag(&*copy) : 0;
}

bool DebugType::has(unsigned attribute) const {
  auto copy = entry;
  return copy && dwarf_hasattr(&*copy, attribute) != 0;
}

std::string DebugType::spelling() const {
  switch (tag()) {
    case 0:
      return "void";
    case DW_TAG_pointer_type:
      return inner().spelling() + "*";
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return inner().spelling() + "&";
    case DW_TAG_array_type:
      return inner().spelling() + "[]";
    case DW_TAG_subroutine_type:
      return "function";
    case DW_TAG_base_type:
      return usual_spelling(name_in(*entry));
    case DW_TAG_enumeration_type:
      return name_in(*entry).empty() ? "enum" : name_in(*entry);
    default:
      return name_in(*entry).empty() ? "struct" : name_in(*entry);
  }
}

std::size_t DebugType::bytes() const { return number_in(*entry, DW_AT_byte_size).value_or(0); }

const Format* DebugType::format(const Format& long_double) const {
  if (tag() != DW_TAG_base_type) {
    return nullptr;
  }
  switch (number_in(*entry, DW_AT_encoding).value_or(0)) {
    case DW_ATE_boolean:
      return &boolean;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return integer_format(bytes(), true);
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
      return integer_format(bytes(), false);
    case DW_ATE_float:
      if (spelling() == "long double") {
        return &long_double;
      }
      if (bytes() == sizeof(float)) {
        return &f32;
      }
      return bytes() == sizeof(double) ? &f64 : nullptr;
    default:
      return nullptr;
  }
}

std::vector<std::size_t> DebugType::extents() const {
  std::vector<std::size_t> lengths;
  for (Dwarf_Die range : children_of(*entry)) {
    Dwarf_Die unit;
    Dwarf_Sword usual = 0;
    dwarf_default_lower_bound(dwarf_srclang(dwarf_diecu(&range, &unit, nullptr, nullptr)), &usual);
    const auto first = dwarf_hasattr(&range, DW_AT_lower_bound) != 0
                           ? number_in(range, DW_AT_lower_bound)
                           : std::optional<Dwarf_Word>(usual);
    const auto last = number_in(range, DW_AT_upper_bound);
    lengths.push_back(first && last ? *last + 1 - *first
                                    : number_in(range, DW_AT_count).value_or(0));
    if (lengths.back() == 0) {
      return {};
    }
  }
  return lengths;
}

}  // namespace ulpscope
