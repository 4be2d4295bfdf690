#pragma once

#include "src/program/routine/run/reading.h"

namespace ulpscope::routine {

/// A function of C or C++, as GCC translates it without optimising. Only a CPU can run it. Throws
/// `Error`.
std::shared_ptr<Reading> read_through_gcc(const UserFunction& user);

}  // namespace ulpscope::routine
