#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "reference/format.h"
#include "src/audit/source/c_tokens.h"

namespace ulpscope {

/// An arithmetic type or void, perhaps behind a pointer or a reference.
struct CType {
  std::string spelling;            // Without qualifiers.
  const Format* format = nullptr;  // Null for void.
  bool is_const = false;
  int pointers = 0;
  bool is_reference = false;
};

/// The names that typedef, using and template parameters give to types.
class TypeNames {
 public:
  explicit TypeNames(const std::vector<CToken>& tokens);

  void define(std::string_view name, std::span<const CToken> type);

  /// Empty for any other type than CType's.
  std::optional<CType> resolve(std::span<const CToken> type) const;

  /// Whether the word can end a type, and so is not the name of a parameter.
  static bool is_keyword(std::string_view word);

 private:
  std::map<std::string_view, std::optional<CType>> names_;
};

}  // namespace ulpscope
