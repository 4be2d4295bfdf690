#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "device/ptx/source_line.h"

// PTX as it is written (NVIDIA's PTX ISA, chapters 4 to 7), with no meaning given to it yet.
namespace ulpscope::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    name,  // With `value` added, if it names a variable.
    integer,
    binary32,  // `value` holds the bits.
    binary64,
    address,  // [elements[0]]
    list,     // In braces or parentheses.
    pair,     // elements[0]|elements[1]
    other,    // Well-formed, and of no use to the model.
  };

  Kind kind = Kind::other;
  std::string name{};
  std::uint64_t value = 0;
  bool negated = false;
  std::vector<Operand> elements{};
};

struct Declaration {
  std::string space;  // Such as "reg" or "local".
  std::string type;
  std::string name;
  bool is_numbered = false;  // As %r<5>, which declares %r0 to %r4.
  std::uint64_t length = 1;  // 0 for [].
  std::vector<Operand> initial{};
};

struct Statement;

struct Block {
  std::vector<Declaration> declarations;
  std::vector<Statement> statements;
};

struct Statement {
  enum class Kind : std::uint8_t { instruction, label, block };

  Kind kind = Kind::instruction;
  std::string name{};  // The opcode with its modifiers, or the label.
  std::vector<Operand> operands{};
  Operand guard{};             // A name if there is one.
  std::vector<Block> block{};  // One, if it is that kind.
  SourceLine line{};
  std::size_t text_offset = 0;  // Of the opcode.
};

struct Function {
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  Block body;
  bool is_kernel = false;
  bool has_lines = false;  // CUDA's math library has none.
};

struct Unit {
  std::map<std::string, Declaration> variables;
  std::map<std::string, Function> functions;  // Those with a body, kernels too.
  int capability = 0;                         // 90 for .target sm_90.
  std::map<std::uint32_t, std::string> files;
  std::map<std::string, std::string> sections;  // Of DWARF, with every address 0.
};

inline constexpr int max_nesting = 64;

/// Throws `Error`, naming the line, for text that is not PTX.
Unit parse(std::string_view text);

}  // namespace ulpscope::ptx
