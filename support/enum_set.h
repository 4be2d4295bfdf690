#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

namespace ulpscope {

/// A set of enumerators whose values are below 64.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const auto member : members) {
      insert(member);
    }
  }

  constexpr void insert(Enum member) { mask_ |= bit(member); }
  constexpr bool contains(Enum member) const { return (mask_ & bit(member)) != 0; }
  constexpr bool empty() const { return mask_ == 0; }
  constexpr int size() const { return std::popcount(mask_); }

  template <class Visit>
  constexpr void for_each(const Visit& visit) const {
    for (auto rest = mask_; rest != 0; rest &= rest - 1) {
      visit(static_cast<Enum>(std::countr_zero(rest)));
    }
  }

  friend constexpr EnumSet operator|(EnumSet a, EnumSet b) { return from(a.mask_ | b.mask_); }
  friend constexpr EnumSet operator&(EnumSet a, EnumSet b) { return from(a.mask_ & b.mask_); }
  friend constexpr EnumSet operator-(EnumSet a, EnumSet b) { return from(a.mask_ & ~b.mask_); }
  friend constexpr bool operator==(EnumSet, EnumSet) = default;

 private:
  static constexpr std::uint64_t bit(Enum member) {
    return std::uint64_t{1} << static_cast<unsigned>(member);
  }
  static constexpr EnumSet from(std::uint64_t mask) {
    EnumSet set;
    set.mask_ = mask;
    return set;
  }

  std::uint64_t mask_ = 0;
};

}  // namespace ulpscope
