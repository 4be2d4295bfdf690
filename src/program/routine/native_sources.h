#pragma once

#include "device/kernel.h"
#include "src/program/routine/run/interface.h"

// The source that a CPU's compiler gets for a function. Each file stays a unit of its own, as in
// the user's build, so that no more is inlined and fused than there.
namespace ulpscope::routine {

/// With a caller for kernels/host_routine.cpp.
UserFunction native_source(const UserFunction& user, const Interface& interface);

/// With the functions ulpscope_which, which gives the function's address, and ulpscope_invoke,
/// which calls it with the addresses of its parameters. C has the latter only if there is an
/// interface.
UserFunction source_for_gcc(const UserFunction& user, const Interface* interface);

/// `statements` of C, during which the std::vector at `address` has pointers where a launch has its
/// size.
std::string around_vector(const std::string& address, const Descriptor& vector,
                          const std::string& statements);

/// With a caller of `setup` for kernels/setup_main.cpp, which keeps the interface's variables in
/// their order.
UserFunction setup_source(const UserFunction& user, const std::string& setup,
                          const Interface& interface);

}  // namespace ulpscope::routine
