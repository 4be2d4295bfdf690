#pragma once

#include "device/kernel.h"
#include "src/program/routine/run/interface.h"

// The source that each compiler gets for a routine. `user` is the file as it is.
namespace ulpscope::routine {

/// Whether the name's definition begins with __global__. A macro can hide that.
bool is_marked_as_kernel(const UserFunction& user);

/// The file, unchanged, with the kernel's address in `routine_entry`.
UserFunction kernel_source(const UserFunction& user);

/// What the function reaches, made fit for a GPU, and a kernel that calls it. With `as_on_cpu`, the
/// user's own code takes the branches that it takes on a CPU. `variables` are the globals to move
/// to the GPU.
UserFunction function_source(const UserFunction& user, bool as_on_cpu,
                             const std::vector<std::string>& variables);

/// What the function reaches, and a caller for kernels/host_routine.cpp.
UserFunction native_source(const UserFunction& user, const Interface& interface);

/// Whether the user's own code asks if it is compiled for a GPU.
bool asks_for_gpu(const UserFunction& user);

}  // namespace ulpscope::routine
