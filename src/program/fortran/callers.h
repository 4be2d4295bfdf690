#pragma once

#include "src/program/fortran/procedure.h"

// The C that calls a procedure.
namespace ulpscope::fortran {

/// The statements complete the descriptors and objects, and call. They need the declarations.
std::string declarations_for(const Procedure& procedure);
std::string call_of(const Procedure& procedure);

/// With the project's files, for kernels/host_routine.cpp.
UserFunction caller_for_cpu(const Project& project, const Procedure& procedure);

/// Calls `setup` for kernels/setup_main.cpp, which keeps the procedure's variables in their order.
UserFunction setup_source(const UserFunction& user, const std::string& setup);

}  // namespace ulpscope::fortran
