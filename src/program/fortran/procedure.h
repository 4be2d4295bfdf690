#pragma once

#include "src/program/fortran/project.h"
#include "src/program/routine/run/interface.h"
#include "src/program/rtl/program.h"

namespace ulpscope::fortran {

/// How to call a procedure, as gfortran's debugging information tells.
struct Procedure {
  Procedure(Project& project, const std::string& name);

  rtl::Definition entry;
  rtl::Reach reach;
  routine::Interface interface;
  std::map<rtl::Definition, std::string> supplied;  // These two are as in `rtl::ProgramPlan`.
  std::map<rtl::Definition, std::string> unsupplied;
  std::map<std::string, std::string>
      symbols;  // Of the interface's variables and tables of methods.

  /// In C. Those of the parameters that are hidden from the user have a value here, and the others
  /// are the interface's, in order.
  struct Parameter {
    std::string type;
    std::optional<std::size_t> value{};
  };
  std::string result_type;
  std::vector<Parameter> parameters;
};

}  // namespace ulpscope::fortran
