#pragma once

#include <vector>

#include "reference/operation.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// A formula that a compiler or a chip is known to put in an operation's place.
struct Rewrite {
  Cause cause;
  Formula formula;
};

std::vector<Rewrite> rewrites_of(const Subject& subject);

}  // namespace ulpscope
