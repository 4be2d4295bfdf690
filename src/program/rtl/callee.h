#pragma once

#include "src/program/routine/run/reading.h"
#include "src/program/rtl/compiler.h"

namespace ulpscope::rtl {

/// The function that is audited, and the variables that it reaches.
struct Callee {
  Definition entry;
  Reach reach{};
  routine::Interface interface{};
  std::map<Definition, std::string> supplied{};  // These two are as in `ProgramPlan`.
  std::map<Definition, std::string> unsupplied{};
  std::map<std::string, std::string>
      symbols{};  // Of the interface's variables and tables of methods.

  /// C that declares the variable of holder N as variable_N.
  std::string variable_declarations() const;
  /// A char* in C, where PARAMETER(N) is the address of a parameter.
  std::string address_of(const AddressPlace& place) const;

  /// `call` holds the statements of C that call it, which need `declarations` and `runtime`.
  std::shared_ptr<routine::Reading> reading(Compiler& compiler, Routine code,
                                            const std::string& runtime,
                                            const std::string& declarations,
                                            const std::string& call) const;
};

}  // namespace ulpscope::rtl
