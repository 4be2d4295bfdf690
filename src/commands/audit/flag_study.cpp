#include "src/commands/audit/flag_study.h"

#include <algorithm>
#include <limits>

#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/causes/quality.h"
#include "src/judge/documentation.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::audit {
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
  const Strings& on_device = is_opencl ? usual_opencl_flags : usual_cuda_flags;
  Strings flags = base.is_cpu() ? usual_cpu_flags : on_device;
  if (base.is_cpu() && base.launcher.runner.empty()) {
    flags.insert(flags.begin(), "-march=native");
  }
  if (!asked.empty()) {
    flags = asked;
    std::erase_if(flags, [&](const std::string& flag) {
      const bool is_for_cpu = !flag.starts_with("--") && !flag.starts_with("-cl-");
      const bool is_for_device = flag.starts_with(is_opencl ? "-cl-" : "--");
      return !flag.starts_with("-D") && !(base.is_cpu() ? is_for_cpu : is_for_device);
    });
  }
  flags.insert(flags.begin(), "");
  return flags;
}

/// The name of the fastest of the builds for which `qualifies` holds. A GPU's time for one of many
/// calls at once is no rival to a CPU's, so only those of the first one's sort are weighed.
template <class Qualifies>
std::optional<std::string> fastest(const std::vector<StudiedBuild>& builds,
                                   std::span<const TimedBuild> timed, const Qualifies& qualifies) {
  std::vector<TimedBuild> rivals(timed.size());
  std::optional<bool> on_cpu;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    if (qualifies(builds[index])) {
      on_cpu = on_cpu.value_or(timed[index].is_cpu);
      rivals[index] = timed[index].is_cpu == on_cpu ? timed[index] : TimedBuild{};
    }
  }
  const auto best = fastest_of(rivals);
  return best ? std::optional(builds[*best].comparison.target) : std::nullopt;
}

int risks_of(const Build& build) {
  return build.documentation().allowed_for(user_code_subject()).size();
}

}  // namespace

std::optional<std::size_t> fastest_of(std::span<const TimedBuild> builds) {
  const auto least = [](const TimedBuild& one) {
    return one.times.empty() ? std::numeric_limits<double>::infinity() : one.times.front();
  };
  const auto quickest = std::ranges::min_element(builds, {}, least);
  if (quickest == builds.end() || quickest->times.empty()) {
    return std::nullopt;
  }
  const double tie = quickest->times[quickest->times.size() / 2] / 0.9;
  const auto safest = std::ranges::min_element(
      builds, {}, [&](const TimedBuild& one) { return std::pair(least(one) > tie, one.risks); });
  return safest - builds.begin();
}

std::vector<TargetRecipe> study_recipes(const std::vector<TargetRecipe>& compilers,
                                        const Request& request) {
  Strings levels =
      request.opt_levels.empty() ? usual_levels : split(join(request.opt_levels, ","), ",");
  for (auto& level : levels) {
    if (!level.starts_with('-')) {
      level.insert(0, level.starts_with('O') ? "-" : "-O");
    }
  }
  std::vector<TargetRecipe> recipes;
  for (const TargetRecipe& base : compilers) {
    for (const auto& flag : single_flags(base, request.flags)) {
      for (const auto& level : base.is_cpu() ? levels : Strings{""}) {
        TargetRecipe& made = recipes.emplace_back(base);
        const auto added = split(level + " " + flag);
        made.spec.raw_flags.insert(made.spec.raw_flags.end(), added.begin(), added.end());
        if (!added.empty()) {
          made.spec.text +=
              (base.spec.text.find(':') == std::string::npos ? ":" : " ") + join(added, " ");
        }
      }
    }
  }
  for (const auto& flag : request.flags) {
    if (std::ranges::none_of(compilers, [&](const TargetRecipe& base) {
          return single_flags(base, {flag}).size() > 1;
        })) {
      throw Error("--flag={} is for none of the study's compilers; name one that takes it with -t",
                  flag);
    }
  }
  if (!request.opt_levels.empty() && std::ranges::none_of(compilers, &TargetRecipe::is_cpu)) {
    throw Error("--opt-level is for a CPU's compiler, and the study has none");
  }
  return recipes;
}

FlagStudy study_flags(const AuditedFunction& function, std::span<Build* const> builds,
                      const SearchResult& search, const AuditPlan& plan, Progress& progress) {
  // Each build is timed alone, so it may take as long as a case took on all of them.
  const Pace pace{search.pace.seconds_per_case / static_cast<double>(builds.size()),
                  search.pace.patience};
  const TestSet test_set(function, pace, plan.seed + 3);
  FlagStudy study;
  std::map<std::uint64_t, std::uint64_t> groups;
  std::vector<TimedBuild> timed(builds.size());
  progress.begin("timing " + function.name, builds.size());
  for (std::size_t index = 0; index < builds.size() && !interrupted(); ++index) {
    const BuildTally& comparison = search.comparisons[index];
    auto& studied = study.builds.emplace_back(
        StudiedBuild{summary_of(*builds[index], comparison), {}, false, {}});
    if (builds[index]->failure().empty() && comparison.cases != 0) {
      studied.group = groups.try_emplace(comparison.digest, groups.size() + 1).first->second;
      studied.within_tolerance = comparison.beyond_tolerance == 0 &&
                                 comparison.crashes <= search.comparisons[0].crashes &&
                                 comparison.timeouts <= search.comparisons[0].timeouts &&
                                 !studied.comparison.is_beyond_spec();
      timed[index] = {test_set.times_of(*builds[index]), risks_of(*builds[index]),
                      builds[index]->recipe().is_cpu()};
      studied.quality = test_set.measure(*builds[index], timed[index].times);
    }
    progress.advance();
  }
  study.groups = groups.size();
  for (std::uint64_t group = 1; group <= study.groups; ++group) {
    const auto name =
        fastest(study.builds, timed, [&](const StudiedBuild& one) { return one.group == group; });
    if (group == 1) {
      study.fastest_with_same_bits = name;
    }
    for (StudiedBuild& one : study.builds) {
      if (one.comparison.target == name) {
        one.fastest_of_group = true;
      }
    }
  }
  if (plan.tolerance) {
    study.fastest_within_tolerance =
        fastest(study.builds, timed, [](const StudiedBuild& one) { return one.within_tolerance; });
  }
  return study;
}

}  // namespace ulpscope::audit
