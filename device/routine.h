#pragma once

#include <map>
#include <optional>

#include "device/kernel.h"
#include "device/ptx/program.h"

namespace ulpscope {

/// The variable that holds the address of a routine's kernel in CUDA source.
inline constexpr const char* routine_entry = "ulpscope_entry";
/// The one that holds the address of a function, where the kernel only calls that.
inline constexpr const char* called_function = "ulpscope_function";

/// What a CPU computes where CUDA code calls a function: exp for __expf, say.
struct PlainFunction {
  std::string name;
  bool is_in_c_library;
};

/// A user's kernel, or a function that one launch calls once. A launch of it has a value for each
/// parameter, then the variables, and then the arrays, each with its `address_place`.
struct Routine {
  UserFunction for_gpu;  // Its source defines `routine_entry`. Of Fortran, the file as it is.
  /// Source that defines ulpscope_run, as kernels/host_routine.cpp calls it. If there is none, a
  /// CPU runs a translation of `as_written`.
  std::optional<UserFunction> for_cpu{};
  std::shared_ptr<const ptx::Program> as_written{};
  std::map<std::string, PlainFunction> plain_functions{};  // By the names that it calls.
  bool keeps_state = false;  // In variables that no launch sets. Each must find them as new.
};

}  // namespace ulpscope
