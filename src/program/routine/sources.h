#pragma once

#include "device/kernel.h"
#include "src/program/source/c_tokens.h"

// The source that CUDA's compiler gets for a routine. `user` is the file as it is.
namespace ulpscope::routine {

/// Precedes what is added to a user's source.
inline constexpr std::string_view own_lines = "\n#line 1 \"ulpscope_caller.cpp\"\n";

/// With its own headers and the other files in one source.
UserFunction spliced(UserFunction user);

std::vector<Definition> definitions_of(const std::string& name, const std::vector<CToken>& tokens);

/// Defines ULPSCOPE_NAME, and ULPSCOPE_CHOSEN as the routine's address. The user may have left out
/// its namespaces.
std::string choice_of(const UserFunction& user);

/// Whether the name's definition begins with __global__. A macro can hide that.
bool is_marked_as_kernel(const UserFunction& user);

/// The file, unchanged, with the kernel's address in `routine_entry`.
UserFunction kernel_source(const UserFunction& user);

/// What the function reaches, made fit for a GPU, and a kernel that calls it. With `as_on_cpu`, the
/// user's own code takes the branches that it takes on a CPU. `variables` are the globals to move
/// to the GPU.
UserFunction function_source(const UserFunction& user, bool as_on_cpu,
                             const std::vector<std::string>& variables);

/// A type for which the result of `function_source` has only a stand-in; empty if there is none.
std::string_view what_a_gpu_lacks(const UserFunction& made);

/// Whether the user's own code asks if it is compiled for a GPU.
bool asks_for_gpu(const UserFunction& user);

}  // namespace ulpscope::routine
