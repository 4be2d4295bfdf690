#pragma once

#include <deque>

#include "device/host/folder_compiler.h"
#include "src/program/rtl/unit.h"

namespace ulpscope::rtl {

/// Makes units, and keeps them.
class Compiler {
 public:
  explicit Compiler(const std::string& driver) : compiler_({driver}) {}

  /// These throw `Error`.
  const Unit& add(const UserFunction& source);
  /// For C that is no part of the user's program.
  const Unit& add_own(const std::string& source);

  const Units& units() const { return units_; }

 private:
  FolderCompiler compiler_;
  std::deque<Unit> compiled_;
  Units units_;
};

}  // namespace ulpscope::rtl
