#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "device/mode.h"
#include "src/judge/flag_change.h"

// The command lines of GCC, clang, nvcc and the compilers that imitate them.
namespace ulpscope::bisect {

using Words = std::vector<std::string>;

/// A POSIX regular expression for the names under which compilers are started.
extern const char* const compiler_names;

enum class Language : std::uint8_t { c, cpp, fortran, cuda };

/// The language that a compiler of this name is for.
Language language_of_compiler(const std::string& program);

/// Follows links, since `cc` may be either GCC or clang. Other compilers are taken for GCC.
Toolchain toolchain_of(const std::string& program);

/// By its extension.
bool is_source(const std::string& word);

struct Source {
  std::string file;
  std::string language;  // As -x gave it, or empty.
};

/// A command line taken apart.
struct CompilerCommand {
  enum class Job : std::uint8_t { other, compile, link };

  Job job = Job::other;  // A link may compile some sources first.
  std::string output{};
  std::vector<Source> sources{};
  Words compile_flags{};  // Without those that only the linker reads.
  Words link_words{};     // All in their order but -o and -x, with the sources.
};

/// `words` follow the compiler's name. Files of further options are read.
CompilerCommand read_command(const Words& words, bool is_nvcc);

Words changed(Words flags, const FlagChange& change);

/// The flags with which a link makes the whole program flush subnormal numbers.
const Words& flags_that_flush();

}  // namespace ulpscope::bisect
