#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "device/ptx/syntax.h"
#include "device/ptx/tokens.h"

namespace ulpscope::ptx {
namespace {

using Kind = Operand::Kind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_state_space(std::string_view word) {
  return is_one_of(word, {".reg", ".param", ".local", ".global", ".const", ".shared"});
}

template <class Number, class... Base>
bool read_all(std::string_view text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Unit unit() {
    Unit unit;
    while (!in_.peek().empty()) {
      if (in_.peek() == ".entry" || in_.peek() == ".func") {
        function(unit);
      } else if (is_state_space(in_.peek())) {
        std::vector<Declaration> variables;
        declarations(variables);
        for (auto& variable : variables) {
          unit.variables[variable.name] = variable;
        }
      } else if (is_one_of(in_.peek(), {".visible", ".extern", ".weak", ".common"})) {
        in_.take();
      } else if (in_.take_if(".section")) {
        section(unit);
      } else if (in_.take_if(".file")) {
        file(unit);
      } else if (in_.take_if(".target")) {
        const auto name = in_.take_word();
        std::from_chars(name.data() + name.find('_') + 1, name.data() + name.size(),
                        unit.capability);
        skip_list();
      } else if (!skip_remark()) {
        in_.fail("a directive");
      }
    }
    return unit;
  }

 private:
  void skip_list() {
    while (in_.take_if(",")) {
      in_.take();
    }
  }

  void file(Unit& unit) {
    const auto index = static_cast<std::uint32_t>(number().value);
    std::istringstream(std::string(in_.take())) >> std::quoted(unit.files[index]);
    skip_list();
  }

  void section(Unit& unit) {
    std::string& bytes = unit.sections[in_.take_word()];
    in_.expect("{");
    for (std::size_t width = 1; !in_.take_if("}");) {
      if (is_one_of(in_.peek(), {".b8", ".b16", ".b32", ".b64"})) {
        read_all(in_.take().substr(2), width);
        width /= 8;
      } else if (!in_.take_if(",")) {
        const Operand datum = operand(0);
        const std::uint64_t value = datum.kind == Kind::integer ? datum.value : 0;
        // A label takes no room.
        bytes.append(reinterpret_cast<const char*>(&value), in_.take_if(":") ? 0 : width);
      }
    }
  }

  /// Passes over a directive that changes no result.
  bool skip_remark() {
    if (in_.take_if(".loc")) {
      line_.file = static_cast<std::uint32_t>(number().value);
      line_.line = static_cast<std::uint32_t>(number().value);
      has_lines_ = true;
      in_.skip_line();
    } else if (is_one_of(in_.peek(), {".version", ".address_size"})) {
      in_.skip_line();
    } else if (is_one_of(in_.peek(), {".pragma", ".callprototype"})) {
      in_.skip_past(";");
    } else {
      return false;
    }
    return true;
  }

  Operand number() {
    const bool negative = in_.take_if("-");
    auto text = in_.peek();
    text.remove_suffix(text.ends_with('U') ? 1 : 0);
    const char base = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : ' ';
    Operand operand{base == 'f' ? Kind::binary32 : base == 'd' ? Kind::binary64 : Kind::integer};
    const bool is_prefixed = base == 'f' || base == 'd' || base == 'x' || base == 'b';
    if (is_prefixed ? !read_all(text.substr(2), operand.value, base == 'b' ? 2 : 16)
                    : !read_all(text, operand.value, text.starts_with('0') ? 8 : 10)) {
      double decimal = 0;
      if (!read_all(text, decimal)) {
        in_.fail("a number");
      }
      operand = {Kind::binary64, "", std::bit_cast<std::uint64_t>(decimal)};
    }
    in_.take();
    if (negative) {
      operand.value = operand.kind == Kind::integer
                          ? -operand.value
                          : operand.value ^ std::uint64_t{1} << (base == 'f' ? 31 : 63);
    }
    return operand;
  }

  std::vector<Operand> operands_until(std::string_view end, int depth) {
    if (depth > max_nesting) {
      in_.fail("fewer nested brackets");
    }
    std::vector<Operand> all;
    while (!in_.take_if(end)) {
      if (!all.empty()) {
        in_.expect(",");
      }
      all.push_back(operand(depth + 1));
    }
    return all;
  }

  Operand operand(int depth) {
    for (const auto [open, close] : {std::array{"[", "]"}, {"{", "}"}, {"(", ")"}}) {
      if (in_.take_if(open)) {
        return {.kind = *open == '[' ? Kind::address : Kind::list,
                .elements = operands_until(close, depth)};
      }
    }
    const char first = in_.peek().empty() ? ' ' : in_.peek().front();
    Operand result;
    if (first == '-' || (first >= '0' && first <= '9')) {
      result = number();
    } else {
      result.negated = in_.take_if("!");
      result.name = in_.take_word();
      result.kind = Kind::name;
    }
    if (in_.take_if("(")) {
      auto inner = operands_until(")", depth);
      result = result.name == "generic" && inner.size() == 1 ? inner.front() : Operand{};
    }
    if (in_.take_if("|")) {
      return {.kind = Kind::pair, .elements = {result, {Kind::name, in_.take_word()}}};
    }
    if (in_.take_if("+")) {
      result.value += number().value;
    }
    return result;
  }

  /// The state space and the type, which several names may share.
  Declaration attributes() {
    Declaration declared{in_.take_word().substr(1), "", ""};
    while (in_.peek().starts_with('.')) {
      const auto word = in_.take_word();
      if (word.ends_with(".align")) {
        number();
      } else if (word == ".attribute") {
        in_.skip_past(")");
      } else if (declared.type.empty() || declared.type.starts_with('v')) {
        declared.type += declared.type.empty() ? word.substr(1) : word;
      }
    }
    return declared;
  }

  Declaration declarator(Declaration declared) {
    declared.name = in_.take_word();
    if (in_.take_if("<")) {
      declared.is_numbered = true;
      in_.skip_past(">");
    }
    if (in_.take_if("[")) {
      declared.length = in_.peek() == "]" ? 0 : number().value;
      in_.expect("]");
    }
    if (in_.take_if("=")) {
      auto value = operand(0);
      declared.initial = value.kind == Kind::list ? value.elements : std::vector{value};
    }
    return declared;
  }

  void declarations(std::vector<Declaration>& all) {
    const auto shared = attributes();
    do {
      all.push_back(declarator(shared));
    } while (in_.take_if(","));
    in_.expect(";");
  }

  std::vector<Declaration> parameters() {
    std::vector<Declaration> all;
    if (in_.take_if("(")) {
      while (!in_.take_if(")")) {
        all.push_back(declarator(attributes()));
        in_.take_if(",");
      }
    }
    return all;
  }

  void function(Unit& unit) {
    Function function;
    function.is_kernel = in_.take() == ".entry";
    line_ = {};
    has_lines_ = false;
    function.results = parameters();
    const auto name = in_.take_word();
    function.parameters = parameters();
    // Launch bounds and the like come before the body.
    while (!in_.take_if(";")) {
      if (!skip_remark() && in_.take() == "{") {
        function.body = block(0);
        function.has_lines = has_lines_;
        unit.functions[name] = std::move(function);
        return;
      }
    }
  }

  Statement statement(int depth) {
    Statement statement;
    statement.line = line_;
    if (in_.take_if("{")) {
      statement.kind = Statement::Kind::block;
      statement.block.push_back(block(depth + 1));
      return statement;
    }
    if (in_.take_if("@")) {
      statement.guard.negated = in_.take_if("!");
      statement.guard.name = in_.take_word();
      statement.guard.kind = Kind::name;
    }
    statement.text_offset = in_.offset();
    statement.name = in_.take_word();
    if (in_.take_if(":")) {
      statement.kind = Statement::Kind::label;
      if (!in_.take_if(".branchtargets")) {
        return statement;
      }
    }
    statement.operands = operands_until(";", 0);
    return statement;
  }

  Block block(int depth) {
    if (depth > max_nesting) {
      in_.fail("fewer nested blocks");
    }
    Block block;
    while (!in_.take_if("}")) {
      if (is_state_space(in_.peek())) {
        declarations(block.declarations);
      } else if (!skip_remark() && !in_.take_if(";")) {
        block.statements.push_back(statement(depth));
      }
    }
    return block;
  }

  Tokens in_;
  SourceLine line_;
  bool has_lines_ = false;  // In the function at hand.
};

}  // namespace

Unit parse(std::string_view text) { return Parser(text).unit(); }

}  // namespace ulpscope::ptx
