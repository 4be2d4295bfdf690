#pragma once

#include "src/program/fortran/procedure.h"

// The C that calls a procedure.
namespace ulpscope::fortran {

inline constexpr const char* model_entry = "ulpscope_call";

/// Defines `model_entry`, as `rtl::ProgramPlan` wants it.
std::string caller_for_model(const Procedure& procedure);

/// With the project's files, for kernels/host_routine.cpp.
UserFunction caller_for_cpu(const Project& project, const Procedure& procedure);

/// Calls `setup` for kernels/setup_main.cpp, which keeps the procedure's variables in their order.
UserFunction setup_source(const UserFunction& user, const std::string& setup);

}  // namespace ulpscope::fortran
