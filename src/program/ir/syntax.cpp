#include "src/program/ir/syntax.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <set>

#include "src/program/ir/integers.h"
#include "src/program/ir/literals.h"
#include "support/error.h"
#include "support/files.h"

namespace ulpscope::ir {
namespace {

constexpr std::uint64_t largest_type = 16 * mebibyte;
constexpr std::string_view opening = "([{<";
constexpr std::string_view closing = ")]}>";

const std::map<std::string_view, const Format*> float_types{{"half", &f16},     {"bfloat", &bf16},
                                                            {"float", &f32},    {"double", &f64},
                                                            {"x86_fp80", &f80}, {"fp128", &f128}};

// From LLVM's Language Reference. None changes what unoptimised code computes.
const std::set<std::string_view> plain_qualifiers{"afn",
                                                  "allocalign",
                                                  "allocptr",
                                                  "arcp",
                                                  "atomic",
                                                  "ccc",
                                                  "coldcc",
                                                  "contract",
                                                  "cxx_fast_tlscc",
                                                  "dead_on_unwind",
                                                  "disjoint",
                                                  "exact",
                                                  "fast",
                                                  "fastcc",
                                                  "immarg",
                                                  "inbounds",
                                                  "inreg",
                                                  "ninf",
                                                  "nnan",
                                                  "nneg",
                                                  "noalias",
                                                  "nocapture",
                                                  "noext",
                                                  "nofree",
                                                  "nofreeobj",
                                                  "nonnull",
                                                  "noundef",
                                                  "nsw",
                                                  "nsz",
                                                  "nusw",
                                                  "nuw",
                                                  "readnone",
                                                  "readonly",
                                                  "reassoc",
                                                  "returned",
                                                  "samesign",
                                                  "signext",
                                                  "volatile",
                                                  "writable",
                                                  "writeonly",
                                                  "zeroext"};
const std::set<std::string_view> qualifiers_with_brackets{
    "alignstack",  "captures",    "dead_on_return", "dereferenceable", "dereferenceable_or_null",
    "elementtype", "initializes", "inrange",        "nofpclass",       "range",
    "sret"};

bool is_one_of(std::string_view token, std::string_view bytes) {
  return token.size() == 1 && bytes.find(token[0]) != std::string_view::npos;
}

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

}  // namespace

Tokens::Tokens(std::string_view line) {
  constexpr std::string_view separators = " \t\n()[]{}<>,=*:";
  for (std::size_t start = 0; start < line.size() && line[start] != ';';) {
    if (line.substr(start).starts_with("/*")) {
      start = std::min(line.find("*/", start), line.size()) + 2;
      continue;
    }
    auto end = start + 1;
    if (separators.find(line[start]) == std::string_view::npos) {
      bool quoted = false;
      for (end = start; end < line.size() && (quoted || separators.find(line[end]) == line.npos);
           ++end) {
        quoted = quoted != (line[end] == '"');
      }
    }
    if (std::isspace(static_cast<unsigned char>(line[start])) == 0) {
      tokens_.push_back(line.substr(start, end - start));
    }
    start = end;
  }
}

std::string_view Tokens::peek(std::size_t ahead) const {
  return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : "";
}

std::string_view Tokens::next() {
  if (at_end()) {
    throw Error("an instruction that ends early");
  }
  return tokens_[position_++];
}

bool Tokens::accept(std::string_view token) {
  const bool matches = peek() == token;
  position_ += matches ? 1 : 0;
  return matches;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) {
    throw Error("'{}' in the place of '{}'", peek(), token);
  }
}

bool Tokens::contains(std::string_view token) const {
  return std::ranges::count(tokens_, token) != 0;
}

std::uint64_t Tokens::next_number() { return static_cast<std::uint64_t>(integer_literal(next())); }

void Tokens::skip() {
  int depth = 0;
  do {
    const auto token = next();
    depth += int{is_one_of(token, opening)} - int{is_one_of(token, closing)};
  } while (depth > 0);
}

void Tokens::skip_past(std::string_view token) {
  while (!accept(token)) {
    skip();
  }
}

std::string_view Tokens::after(std::string_view token, std::size_t distance) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(tokens_, token) - tokens_.begin());
  return index + distance < tokens_.size() ? tokens_[index + distance] : "";
}

std::pair<std::uint64_t, const Type*> Type::part(std::uint64_t index) const {
  if (element != nullptr) {
    return {index * element->bytes, element};
  }
  if (index >= members.size()) {
    throw Error("a member that its type lacks");
  }
  return members[index];
}

std::uint64_t Syntax::address_of(std::string_view name) const {
  const auto found = addresses_.find(name);
  if (found == addresses_.end()) {
    throw Error("the symbol {}", name);
  }
  return found->second;
}

const Type& Syntax::structure(Tokens& tokens, bool is_packed) {
  Type whole;
  while (!tokens.accept("}")) {
    const Type& member = type(tokens);
    const auto alignment = is_packed ? 1 : member.alignment;
    whole.members.emplace_back(round_up(whole.bytes, alignment), &member);
    whole.bytes = whole.members.back().first + member.bytes;
    whole.alignment = std::max(whole.alignment, alignment);
    tokens.accept(",");
  }
  whole.bytes = round_up(whole.bytes, whole.alignment);
  if (is_packed) {
    tokens.expect(">");
  }
  return types_.emplace_back(whole);
}

const Type& Syntax::sequence(Tokens& tokens, bool is_vector) {
  const auto count = tokens.next_number();
  tokens.expect("x");
  const Type& element = type(tokens);
  tokens.expect(is_vector ? ">" : "]");
  if (count > largest_type || count * element.bytes > largest_type) {
    throw Error("an array of more than {} MiB", largest_type / mebibyte);
  }
  if (is_vector && element.width != 0 && element.width != static_cast<int>(8 * element.bytes)) {
    throw Error("a vector of {}-bit integers", element.width);
  }
  const auto bytes = count * element.bytes;
  const auto alignment = is_vector ? std::bit_ceil(bytes) : element.alignment;
  return types_.emplace_back(Type{round_up(bytes, alignment), alignment, 0, nullptr, &element});
}

Type Syntax::type_named(std::string_view name) {
  if (const auto found = named_.find(name); found != named_.end()) {
    auto body = found->second;
    body.expect("=");
    body.expect("type");
    return body.accept("opaque") ? Type{} : type(body);
  }
  if (const auto found = float_types.find(name); found != float_types.end()) {
    return {found->second->storage_bytes(), found->second->storage_bytes(), 0, found->second};
  }
  if (name == "void" || name == "ptr") {
    return name == "void" ? Type{} : Type{8, 8, 64};
  }
  // A byte type, such as b8, holds any bits as an integer does.
  const bool is_integer = name.size() > 1 && name.size() <= 4 &&
                          is_one_of(name.substr(0, 1), "ib") &&
                          name.find_first_not_of("0123456789", 1) == std::string_view::npos;
  const auto width = is_integer ? static_cast<unsigned>(integer_literal(name.substr(1))) : 0;
  if (width == 0 || width > 128) {
    throw Error("the type or keyword {}", name);
  }
  const auto bytes = std::bit_ceil((width + 7) / 8);
  return {bytes, bytes, static_cast<int>(width)};
}

const Type& Syntax::base_type(Tokens& tokens) {
  const auto token = tokens.next();
  if (token == "{" || (token == "<" && tokens.accept("{"))) {
    return structure(tokens, token == "<");
  }
  if (token == "[" || token == "<") {
    return sequence(tokens, token == "<");
  }
  if (const auto found = resolved_.find(token); found != resolved_.end()) {
    return *found->second;
  }
  // Until it is complete a type is empty, which is all that a pointer to it inside it needs.
  Type& made = types_.emplace_back();
  resolved_[token] = &made;
  try {
    made = type_named(token);
  } catch (const Error&) {
    resolved_.erase(token);
    throw;
  }
  return made;
}

const Type& Syntax::type(Tokens& tokens) {
  static const Type pointer{8, 8, 64};
  tokens.accept(",");
  skip_qualifiers(tokens);
  if (tokens.peek(1) == "*" && tokens.peek().starts_with('%')) {
    tokens.next();
  }
  const Type* read = tokens.peek() == "*" ? &pointer : &base_type(tokens);
  // What stands for a function's type is the type that it returns.
  while (tokens.peek() == "*" || tokens.peek() == "(") {
    read = tokens.peek() == "*" ? &pointer : read;
    tokens.skip();
  }
  return *read;
}

void Syntax::skip_qualifiers(Tokens& tokens) {
  while (true) {
    if (tokens.accept("align")) {
      tokens.next_number();
    } else if (plain_qualifiers.contains(tokens.peek())) {
      tokens.next();
    } else if (qualifiers_with_brackets.contains(tokens.peek())) {
      tokens.next();
      if (tokens.peek() == "(") {
        tokens.skip();
      }
    } else {
      return;
    }
  }
}

std::uint64_t Syntax::typed_integer(Tokens& tokens, bool is_signed) {
  const Type& its_type = type(tokens);
  if (its_type.width == 0 || its_type.width > 64) {
    throw Error("a constant expression that is no address");
  }
  const Bits value = scalar(its_type, tokens.next(), tokens);
  return static_cast<std::uint64_t>(
      is_signed ? static_cast<Bits>(sign_extended(value, its_type.width)) : value);
}

std::uint64_t Syntax::constant_expression(std::string_view opcode, Tokens& tokens) {
  skip_qualifiers(tokens);
  tokens.expect("(");
  const Type array{.element = opcode == "getelementptr" ? &type(tokens) : nullptr};
  auto address = typed_integer(tokens, false);
  for (const Type* indexed = &array; tokens.accept(",");) {
    const auto [offset, part] = indexed->part(typed_integer(tokens, true));
    address += offset;
    indexed = part;
  }
  if (tokens.accept("to")) {
    type(tokens);
  }
  tokens.expect(")");
  return address;
}

Bits Syntax::scalar(const Type& its_type, std::string_view token, Tokens& tokens) {
  if (token == "asm") {
    throw Error("inline assembly");
  }
  if (its_type.format != nullptr) {
    return float_literal(*its_type.format, token, tokens);
  }
  if (token == "true" || token == "false" || token == "null") {
    return token == "true" ? 1 : 0;
  }
  if (token.starts_with('@')) {
    return address_of(token);
  }
  const bool is_expression =
      token == "getelementptr" || token == "bitcast" || token == "ptrtoint" || token == "inttoptr";
  return (is_expression ? constant_expression(token, tokens) : integer_literal(token)) &
         low_bits(its_type.width);
}

std::vector<std::uint8_t> Syntax::aggregate(const Type& whole, std::string_view opener,
                                            Tokens& tokens) {
  std::vector<std::uint8_t> bytes(whole.bytes);
  const auto place = [&](std::uint64_t offset, const std::vector<std::uint8_t>& part) {
    if (offset + part.size() > bytes.size()) {
      throw Error("a constant that does not fit its type");
    }
    std::ranges::copy(part, bytes.begin() + static_cast<std::ptrdiff_t>(offset));
  };
  if (opener.starts_with("c\"")) {
    place(0, string_literal(opener));
  } else if (opener == "splat" && whole.element != nullptr && whole.element->is_scalar()) {
    tokens.expect("(");
    const auto part = constant(type(tokens), tokens);
    tokens.expect(")");
    for (std::uint64_t offset = 0; offset < bytes.size(); offset += whole.element->bytes) {
      place(offset, part);
    }
  } else if (is_one_of(opener, "[{<")) {
    const bool is_packed = opener == "<" && tokens.accept("{");
    for (std::uint64_t index = 0; !is_one_of(tokens.peek(), closing); ++index) {
      const Type& part_type = type(tokens);
      const bool is_padding = part_type.bytes == 1 && tokens.accept("undef");
      if (!is_padding) {
        place(whole.part(index).first, constant(part_type, tokens));
      }
      tokens.accept(",");
    }
    tokens.next();
    if (is_packed) {
      tokens.expect(">");
    }
  } else if (opener != "zeroinitializer" && opener != "undef" && opener != "poison") {
    // The last two are padding, or a value whose parts are about to be filled in.
    throw Error("the constant {}", opener);
  }
  return bytes;
}

std::vector<std::uint8_t> Syntax::constant(const Type& its_type, Tokens& tokens) {
  const auto token = tokens.next();
  if (!its_type.is_scalar()) {
    return aggregate(its_type, token, tokens);
  }
  const Bits value = scalar(its_type, token, tokens);
  std::vector<std::uint8_t> bytes(its_type.bytes);
  std::memcpy(bytes.data(), &value, bytes.size());
  return bytes;
}

}  // namespace ulpscope::ir
