#pragma once

#include <memory>
#include <vector>

#include "device/target.h"

namespace ulpscope {

struct VerifiedModule {
  std::unique_ptr<Module> module;
  Traits traits;  // What its canary showed.
};

/// Compiles `kernels` together with a canary, and runs that. Throws unless the canary behaves as
/// the target's mode demands: a flag that was silently ignored would falsify every result.
VerifiedModule compile_and_verify(const Target& target, std::vector<Kernel> kernels);

/// Of a module from `compile_and_verify` that has exception flags: whether it raises underflow for
/// a product just below the normal range that rounds into it. IEEE 754 7.5 allows either answer.
bool detects_tininess_before_rounding(Module& module);

}  // namespace ulpscope
