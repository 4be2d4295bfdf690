#pragma once

#include "device/kernel.h"
#include "support/files.h"

namespace ulpscope {

bool is_fortran_file(const std::string& file);

/// Those of the flags that change what a Fortran source means, such as -fdefault-real-8.
std::vector<std::string> fortran_dialect(const std::vector<std::string>& flags);

/// Compiles one file after another in a folder of its own. Each sees the modules of those before
/// it, sooner than any that an earlier build has left beside the sources.
class FolderCompiler {
 public:
  /// `command` is one of GCC's drivers, with its flags. Each of them takes Fortran, C and C++.
  explicit FolderCompiler(std::vector<std::string> command) : command_(std::move(command)) {}

  /// Returns the output that `stage`, such as -c, asks for. Throws `Error`.
  std::string compile(const UserFunction& file, const std::vector<std::string>& stage) const;

  /// Assembly for linking with a caller. If the file has a `name`, that symbol can be called even
  /// if it is private.
  std::string assembly_of(const UserFunction& file) const;

  const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  std::vector<std::string> command_;
  TemporaryDirectory folder_;
};

}  // namespace ulpscope
