#pragma once

#include "device/spread_target.h"
#include "src/commands/sweep/part.h"
#include "src/commands/sweep/record/record.h"
#include "src/targets/recipe.h"

namespace ulpscope::sweep {

struct SweepTarget {
  TargetRecipe recipe;
  std::shared_ptr<const Target> target;
  std::vector<std::string>
      platforms;  // Those that do its work: with --spread, all identical devices.
  std::vector<std::string> unlike{};  // Those of its family that --spread had to leave out.

  /// Divides the `inputs` that it has taken among its devices.
  std::vector<WorkShare> shares(std::uint64_t inputs) const;
};

/// With none named, the GPU if there is one and otherwise the host. With `spread`, a target also
/// runs on the devices identical to its own, and those are removed from the request.
std::vector<SweepTarget> open_sweep_targets(Request& request, bool spread, const Part& part,
                                            std::vector<Skipped>& skipped);

}  // namespace ulpscope::sweep
