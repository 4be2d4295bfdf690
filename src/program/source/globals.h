#pragma once

#include <functional>

#include "src/program/source/debug_types.h"
#include "src/program/source/declaration.h"

namespace ulpscope {

/// A variable that outlasts a call.
struct GlobalVariable {
  DebugType type;
  std::string name;
  FileLine place;
  bool can_be_named = true;
  bool is_local = false;
  /// False if the compiler knows that nothing writes to it. Asking may take a compilation.
  std::function<bool()> may_change = [] { return true; };
  /// DWARF does not mark them, and they can be written although the variable is const.
  std::function<bool()> may_have_mutable_members = [] { return false; };
};

/// Adds a parameter for each number and each array of numbers in it that can be written. A member
/// is named p.dt, and that of every element of an array of structures body.x. What can be written
/// and cannot be compared goes among the declaration's `opaque_globals`.
void add_global(const GlobalVariable& variable, const Format& long_double,
                CDeclaration& declaration);

}  // namespace ulpscope
