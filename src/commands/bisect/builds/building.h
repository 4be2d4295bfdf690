#pragma once

#include "src/commands/bisect/builds/steps.h"
#include "src/commands/bisect/builds/workspace.h"
#include "src/targets/recipe.h"

namespace ulpscope::bisect {

/// The first target is the baseline, and the second the variant.
enum Side : std::uint8_t { baseline, variant };

/// The user's build as it went for one target.
struct Build {
  TargetRecipe target;
  std::filesystem::path copy;  // The project as the build left it. Nothing runs in it afterwards.
  Tree listing;
  std::vector<Step> steps;
};

/// Throws for a target that cannot build and run a whole program.
std::vector<CompilerChoice> compilers_for(const TargetRecipe& target);

/// Runs the `commands` in `folder` of a new copy, with our stand-ins for the compilers, unless a
/// stopped search has done so. Throws if a command fails.
Build build_project(const Workspace& workspace, const std::vector<Words>& commands,
                    const std::filesystem::path& folder, const TargetRecipe& target, Side side);

/// How many steps the two builds have taken.
std::uint64_t steps_so_far(const Workspace& workspace);

}  // namespace ulpscope::bisect
