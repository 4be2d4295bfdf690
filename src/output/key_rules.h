#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ulpscope {

/// In JSON, each member of a record stands under its own name, and an empty `std::optional` is left
/// out. So renaming a member changes the stored format, and a new one must be optional. A struct
/// lists any exceptions in `static constexpr std::array key_rules`.
struct KeyRule {
  enum class Kind : std::uint8_t { named, whole_number, flattened, may_be_missing, not_stored };

  std::string_view member;
  Kind kind = Kind::named;
  std::string_view key = member;
};

constexpr KeyRule stored_as(std::string_view member, std::string_view key) {
  return {member, KeyRule::Kind::named, key};
}

/// A `double` that is written without a fraction, since it is whole but may exceed 64 bits.
constexpr KeyRule whole_number(std::string_view member) {
  return {member, KeyRule::Kind::whole_number};
}

/// A struct whose keys stand among its owner's. An optional one is there if its first key is.
constexpr KeyRule flattened(std::string_view member) { return {member, KeyRule::Kind::flattened}; }

/// Always written, but absent from the records of an earlier release.
constexpr KeyRule may_be_missing(std::string_view member) {
  return {member, KeyRule::Kind::may_be_missing};
}

constexpr KeyRule not_stored(std::string_view member) {
  return {member, KeyRule::Kind::not_stored};
}

}  // namespace ulpscope
