#pragma once

#include "device/ptx/program.h"
#include "src/program/rtl/unit.h"

namespace ulpscope::rtl {

struct ProgramPlan {
  Definition
      entry;  // It takes nothing, and finds parameter N in the variable ulpscope_parameter_N.
  Definition called;  // The entry can call it even if it is private.
  std::vector<std::size_t> parameter_bytes;
  /// The variables that a launch supplies, each under its name here.
  std::map<Definition, std::string> supplied;
  /// Those that it would have to supply and cannot, each with words that say so.
  std::map<Definition, std::string> unsupplied;
};

struct Translation {
  ptx::Program program;
  std::map<std::uint32_t, std::string> files;
};

/// One thread that runs the entry. What the machine lacks becomes a trap,
/// so that it does no harm in a branch that is not taken. Throws `Error` if it grows too large.
Translation translate(const Units& units, const ProgramPlan& plan);

}  // namespace ulpscope::rtl
