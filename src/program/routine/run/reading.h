#pragma once

#include "device/ptx/machine.h"
#include "device/routine.h"
#include "src/program/ir/program.h"
#include "src/program/routine/run/interface.h"

namespace ulpscope::routine {

/// A routine as its source says it, which CUDA's compiler or GCC has translated without
/// optimising.
struct Reading {
  std::string name;
  bool is_kernel;
  Interface interface;
  Routine code;
  ptx::Machine plain;            // It has the bodies of the math library, and so can run by itself.
  ptx::Machine as_written;       // It calls that library, and needs a `Tracer`.
  ir::Program instructions;      // As `instructions_of` gives them for the latter.
  std::string why_not_on_gpu{};  // Empty if a GPU can run it.
  bool is_fortran = false;
  bool is_read_by_gcc = false;
};

}  // namespace ulpscope::routine
