#pragma once

#include "src/program/routine/run/reading.h"

namespace ulpscope::fortran {

/// As gfortran translates the procedure without optimising. Throws `Error`.
std::shared_ptr<const routine::Reading> read_procedure(const UserFunction& user);

}  // namespace ulpscope::fortran
