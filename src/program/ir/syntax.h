#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reference/format.h"

// The tokens, types and constants of LLVM's assembly language, with typed or opaque pointers.
// Everything here throws `Error` for text that it does not understand.
namespace ulpscope::ir {

class Tokens {
 public:
  explicit Tokens(std::string_view line);

  bool at_end() const { return position_ >= tokens_.size(); }
  std::string_view peek(std::size_t ahead = 0) const;
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  bool contains(std::string_view token) const;
  std::uint64_t next_number();

  /// Passes one token, and the brackets' contents if it opens some.
  void skip();
  /// Passes everything up to and including `token` at this depth.
  void skip_past(std::string_view token);
  /// The token `distance` after the first `token`, or "".
  std::string_view after(std::string_view token, std::size_t distance = 1) const;

 private:
  std::vector<std::string_view> tokens_;
  std::size_t position_ = 0;
};

struct Type {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  int width = 0;                                                 // Of an integer or a pointer.
  const Format* format = nullptr;                                // Of a floating-point type.
  const Type* element = nullptr;                                 // Of an array or a vector.
  std::vector<std::pair<std::uint64_t, const Type*>> members{};  // With their offsets.

  bool is_scalar() const { return width != 0 || format != nullptr; }

  /// How many bytes a load or a store touches, which for an i24 is fewer than it takes in an array.
  std::uint32_t accessed_bytes() const {
    return static_cast<std::uint32_t>(width != 0 ? (width + 7) / 8 : bytes);
  }

  /// The offset and type of a member or element.
  std::pair<std::uint64_t, const Type*> part(std::uint64_t index) const;
};

class Syntax {
 public:
  void define_type(std::string_view name, const Tokens& body) { named_.emplace(name, body); }
  void define_address(std::string_view name, std::uint64_t address) { addresses_[name] = address; }
  std::uint64_t address_of(std::string_view name) const;

  /// Reads a type, passing a comma and the qualifiers before it.
  const Type& type(Tokens& tokens);

  /// Passes those flags and attributes that are known to change no value. It stops at `byval`.
  static void skip_qualifiers(Tokens& tokens);

  std::vector<std::uint8_t> constant(const Type& type, Tokens& tokens);

 private:
  const Type& base_type(Tokens& tokens);
  const Type& structure(Tokens& tokens, bool is_packed);
  const Type& sequence(Tokens& tokens, bool is_vector);
  Type type_named(std::string_view name);
  std::vector<std::uint8_t> aggregate(const Type& type, std::string_view opener, Tokens& tokens);
  Bits scalar(const Type& type, std::string_view token, Tokens& tokens);
  std::uint64_t constant_expression(std::string_view opcode, Tokens& tokens);
  std::uint64_t typed_integer(Tokens& tokens, bool is_signed);

  std::deque<Type> types_;
  std::map<std::string_view, Tokens> named_;
  std::map<std::string_view, const Type*> resolved_;
  std::map<std::string_view, std::uint64_t> addresses_;
};

}  // namespace ulpscope::ir
