#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// The compilers that have a package of pkg-config each.
struct SameMathUsers {
  bool c_or_cpp = false;
  bool fortran = false;
  bool cuda = false;
};

/// What a user's own build needs, to do as the mode same-math does.
Card same_math_step(SameMathUsers users);

}  // namespace ulpscope
