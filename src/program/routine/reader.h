#pragma once

#include "device/ptx/syntax.h"
#include "src/program/routine/run/reading.h"

namespace ulpscope::routine {

struct Platform {
  int capability = 90;
  bool is_cpu = false;  // A function then takes its branches for a CPU. A kernel has none.

  friend bool operator==(const Platform&, const Platform&) = default;
};

/// `user` is the file as it is, and names a kernel or a function. Throws `Error` saying why that
/// cannot be read. GCC reads plain C and C++ if CUDA's compiler cannot, or is to be avoided.
std::shared_ptr<const Reading> read_routine(const UserFunction& user, Platform platform,
                                            bool avoids_cuda = false);

/// Translates the kernel `entry` of PTX that was compiled with -G and --fmad=false.
struct Unoptimised {
  Unoptimised(const ptx::Unit& unit, const std::string& entry,
              const std::set<std::uint32_t>& users_files);

  ptx::Program as_written;
  ir::Program instructions;
};

}  // namespace ulpscope::routine
