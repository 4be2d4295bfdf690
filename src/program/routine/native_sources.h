#pragma once

#include "device/kernel.h"
#include "src/program/routine/run/interface.h"

// The source that a CPU's compiler gets for a function. Each file stays a unit of its own, as in
// the user's build, so that no more is inlined and fused than there.
namespace ulpscope::routine {

/// With a caller for kernels/host_routine.cpp.
UserFunction native_source(const UserFunction& user, const Interface& interface);

/// With a caller of `setup` for kernels/setup_main.cpp, which keeps the interface's variables in
/// their order.
UserFunction setup_source(const UserFunction& user, const std::string& setup,
                          const Interface& interface);

}  // namespace ulpscope::routine
