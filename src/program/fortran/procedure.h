#pragma once

#include "src/program/fortran/project.h"
#include "src/program/rtl/callee.h"

namespace ulpscope::fortran {

/// How to call a procedure, as gfortran's debugging information tells.
struct Procedure : rtl::Callee {
  Procedure(Project& project, const std::string& name);

  /// In C. Those of the parameters that are hidden from the user have an expression here, and the
  /// others are the interface's, in order.
  struct Parameter {
    std::string type;
    std::string value{};
    std::string presence{};  // Whether an optional pointer is passed.
  };
  std::string result_type;
  std::vector<Parameter> parameters;
};

}  // namespace ulpscope::fortran
