#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "device/kernel_source.h"
#include "device/mode.h"

namespace ulpscope {

/// A C++ compiler with one set of flags.
class HostCompiler {
 public:
  /// Throws if the compiler is missing or refuses the flags.
  HostCompiler(std::vector<std::string> program, std::vector<std::string> flags);

  Toolchain toolchain() const { return defines("__clang__") ? Toolchain::clang : Toolchain::gcc; }
  std::string version() const;

  bool defines(std::string_view macro) const { return !value_of(macro).empty(); }
  std::string value_of(std::string_view macro) const;

  const std::vector<std::string>& program() const { return program_; }
  const std::vector<std::string>& flags() const { return flags_; }
  std::vector<std::string> command(const std::string& source, const std::string& output) const;

  /// The executable that `sources.front()` compiles to, from the cache if it is there.
  /// The user's function of `kernel`, if there is one, is compiled apart and in its own language.
  std::string build(const std::vector<SourceFile>& sources, const Kernel* kernel) const;

  /// What the compiler writes for the user's function of `kernel`, given `stage` (such as -c) after
  /// its own flags. It too comes from the cache.
  std::string translate(const Kernel& kernel, const std::vector<std::string>& stage) const;

  friend std::string same_math_library(const std::vector<std::string>& program,
                                       const std::vector<std::string>& given);

 private:
  enum class Job : std::uint8_t { our_object, program, users_code, users_preprocessed_text };

  /// Runs `words` among `sources`, where "SCRATCH/" in a word stands for their folder, and returns
  /// the file named output.
  std::string compile_among(std::vector<SourceFile> sources, std::vector<std::string> words,
                            Job job) const;

  std::vector<std::string> program_;
  std::vector<std::string> flags_;
  std::string preprocessed_;  // An empty file's, and the folders that are searched for headers.
};

/// The object file of the mode same-math, for the machine that the `given` flags choose.
std::string same_math_library(const std::vector<std::string>& program,
                              const std::vector<std::string>& given);

}  // namespace ulpscope
