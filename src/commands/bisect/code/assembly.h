#pragma once

#include <map>
#include <set>

#include "src/commands/bisect/builds/compiler_command.h"

namespace ulpscope::bisect {

struct SourcePlace {
  std::string file;  // As the compiler names it.
  std::uint64_t line = 0;

  friend auto operator<=>(const SourcePlace&, const SourcePlace&) = default;
};

bool is_system_header(const std::string& file);

struct FunctionInSource {
  std::string name;
  SourcePlace start{};
  bool can_be_named = true;
};

struct AssemblyLine {
  std::string text;
  std::string word;      // The directive, the instruction, or the label with its colon.
  std::string operands;  // The rest, without a comment.
  std::string function{};
  SourcePlace place{};  // For code from a system header, the user's last line before it.
};

struct AssemblySymbol {
  bool is_function = false;
  bool is_defined = false;
  bool is_variable = false;  // It is data that can be written.
  std::string binding{};     // ".globl", ".weak", or empty for a local symbol.
  std::string alias_of{};
  SourcePlace start{};
  std::string code{};  // Its instructions, to tell whether two builds differ in it.
};

/// What GCC or clang writes for -S on Linux.
struct Assembly {
  explicit Assembly(std::string_view text);

  std::vector<AssemblyLine> lines;
  std::map<std::string, AssemblySymbol> symbols;
};

/// A symbol as the source names it, for C, C++, CUDA and gfortran.
std::string function_name(const std::string& symbol, Language language);

/// False for an internal procedure, and where its name alone could mean another function.
bool can_be_named(const Assembly& assembly, const std::string& symbol, Language language);

/// `text` with the symbols that are among the keys renamed.
std::string renamed(std::string_view text, const std::map<std::string, std::string>& names);

/// `compiler` is the command that wrote the assembly.
void assemble(const std::string& text, const Words& compiler, const std::filesystem::path& object);

}  // namespace ulpscope::bisect
