#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/operation.h"

namespace ulpscope {

/// The vector routines that a program calls in place of one function of the C library.
struct VectorRoutines {
  Subject subject;
  std::vector<std::string> symbols;  // One for each width.

  /// The flag that makes a host's worker answer each lane of these with the ordinary function. The
  /// calling code stays as it was compiled, so a result that changes is the routines' doing.
  std::string scalar_switch() const;
};

/// Reads names of the vector function ABI, such as _ZGVdN8v_expf, and leaves out all others.
std::vector<VectorRoutines> vector_routines_among(std::span<const std::string> symbols);

}  // namespace ulpscope
