#include "src/audit/flag_study.h"

#include <algorithm>

#include "src/audit/causes/describing.h"
#include "src/audit/causes/quality.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Strings = std::vector<std::string>;

const Strings usual_levels{"-O0", "-O1", "-O2", "-O3"};
// GCC honours -fassociative-math only beside the other two.
const Strings usual_cpu_flags{"-ffast-math",
                              "-funsafe-math-optimizations",
                              "-fassociative-math -fno-signed-zeros -fno-trapping-math",
                              "-freciprocal-math",
                              "-ffinite-math-only",
                              "-fno-signed-zeros",
                              "-fno-math-errno"};
const Strings usual_cuda_flags{"--fmad=false", "--ftz=true", "--prec-div=false",
                               "--prec-sqrt=false", "--use_fast_math"};
const Strings usual_opencl_flags{"-cl-mad-enable", "-cl-denorms-are-zero", "-cl-finite-math-only",
                                 "-cl-fast-relaxed-math"};

Strings single_flags(const TargetRecipe& base, const Strings& asked) {
  const bool is_opencl = base.spec.platform.starts_with("opencl");
  Strings flags = base.is_cpu() ? usual_cpu_flags
                  : is_opencl   ? usual_opencl_flags
                                : usual_cuda_flags;
  if (base.is_cpu() && base.launcher.runner.empty()) {
    flags.insert(flags.begin(), "-march=native");
  }
  if (!asked.empty()) {
    flags = asked;
    std::erase_if(flags, [&](const std::string& flag) {
      const bool is_for_cpu = !flag.starts_with("--") && !flag.starts_with("-cl-");
      return !flag.starts_with("-D") &&
             (base.is_cpu() ? !is_for_cpu : !flag.starts_with(is_opencl ? "-cl-" : "--"));
    });
  }
  flags.insert(flags.begin(), "");
  return flags;
}

std::optional<std::string> fastest(const std::vector<StudiedBuild>& builds,
                                   std::span<Build* const> built, bool must_keep_bits) {
  const StudiedBuild* best = nullptr;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    const StudiedBuild& one = builds[index];
    // A GPU's time for one of many calls at once is no rival to a CPU's.
    if (one.quality.nanoseconds && built[index]->recipe().is_cpu() == built[0]->recipe().is_cpu() &&
        (must_keep_bits ? one.group == 1 : one.within_tolerance) &&
        (best == nullptr || one.quality.nanoseconds < best->quality.nanoseconds)) {
      best = &one;
    }
  }
  return best == nullptr ? std::nullopt : std::optional(best->comparison.target);
}

}  // namespace

std::vector<TargetRecipe> study_recipes(const std::vector<TargetRecipe>& compilers,
                                        const AuditRequest& request) {
  Strings levels =
      request.opt_levels.empty() ? usual_levels : split(join(request.opt_levels, ","), ",");
  for (auto& level : levels) {
    level.insert(0, level.starts_with('-') ? "" : level.starts_with('O') ? "-" : "-O");
  }
  std::vector<TargetRecipe> recipes;
  for (const TargetRecipe& base : compilers) {
    for (const auto& flag : single_flags(base, request.flags)) {
      for (const auto& level : base.is_cpu() ? levels : Strings{""}) {
        TargetRecipe& made = recipes.emplace_back(base);
        const auto added = split(level + " " + flag);
        made.spec.raw_flags.insert(made.spec.raw_flags.end(), added.begin(), added.end());
        made.spec.text +=
            added.empty()
                ? ""
                : (base.spec.text.find(':') == std::string::npos ? ":" : " ") + join(added, " ");
      }
    }
  }
  return recipes;
}

FlagStudy study_flags(const AuditedFunction& function, std::span<Build* const> builds,
                      const AuditPlan& plan, Progress& progress) {
  const SearchResult search = function.points.empty()
                                  ? search_for_differences(function, builds, plan, progress)
                                  : compare_given_points(function, builds, plan);
  // Each build is timed alone, so it may take as long as a case took on all of them.
  const Pace pace{search.pace.seconds_per_case / static_cast<double>(builds.size()),
                  search.pace.patience};
  const Yardstick yardstick(function, pace, plan.seed + 3);
  FlagStudy study;
  std::map<std::uint64_t, std::uint64_t> groups;
  progress.begin("timing " + function.name, builds.size());
  for (std::size_t index = 0; index < builds.size() && !interrupted(); ++index) {
    const BuildTally& comparison = search.comparisons[index];
    auto& studied = study.builds.emplace_back(
        StudiedBuild{summary_of(*builds[index], comparison), {}, false, {}});
    if (builds[index]->failure().empty() && comparison.cases != 0) {
      studied.group = groups.try_emplace(comparison.digest, groups.size() + 1).first->second;
      studied.within_tolerance =
          comparison.beyond_tolerance == 0 && comparison.crashes <= search.comparisons[0].crashes;
      studied.quality = yardstick.measure(*builds[index]);
    }
    progress.advance();
  }
  study.groups = groups.size();
  study.fastest_with_same_bits = fastest(study.builds, builds, true);
  study.fastest_within_tolerance =
      plan.tolerance ? fastest(study.builds, builds, false) : std::nullopt;
  return study;
}

}  // namespace ulpscope
