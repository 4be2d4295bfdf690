#include "src/program/fortran/reader.h"

#include "device/embedded_file.h"
#include "src/program/fortran/callers.h"

namespace ulpscope::fortran {

std::shared_ptr<const routine::Reading> read_procedure(const UserFunction& user) {
  Project project(user);
  const Procedure procedure(project, user.name);
  const auto reading = procedure.reading(
      project.compiler, {user, caller_for_cpu(project, procedure)},
      embedded_file("fortran_descriptor.h").text + embedded_file("fortran_runtime.c").text,
      declarations_for(procedure), call_of(procedure));
  reading->is_fortran = true;
  reading->why_not_on_gpu =
      "Fortran runs only on a CPU; for a port in CUDA, audit that with --against FILE:NAME";
  return reading;
}

}  // namespace ulpscope::fortran
