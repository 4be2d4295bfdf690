#pragma once

#include <set>

#include "src/program/ir/program.h"
#include "src/targets/target_build.h"

namespace ulpscope::audit {

/// A target's own division, roots and library functions, as far as a program calls them. A replay
/// takes their results from here, since no reference can say what they are. Any thread may use it.
class TargetLibrary {
 public:
  TargetLibrary(const TargetBuild& like, const ir::Program& program);

  /// Empty if the program or the target lacks the operation, or its kernels do not compile.
  std::optional<Real> result_of(const Operation& operation, const Format& format,
                                std::span<const Real> operands);

 private:
  TargetBuild build_;
  Module* module_ = nullptr;
  std::set<std::pair<const Operation*, const Format*>> subjects_;  // Those that it has.
  std::mutex mutex_;
  std::map<std::tuple<const Operation*, const Format*, std::vector<Bits>>, Bits> results_;
};

}  // namespace ulpscope::audit
