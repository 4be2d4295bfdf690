#include "src/commands/audit/function_builds.h"

#include <algorithm>

#include "device/kernel_source.h"
#include "src/commands/common/skipped.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::audit {

FunctionBuilds::FunctionBuilds(const FunctionJob& job, const AuditedFunction& function,
                               Record& record, Progress& progress)
    : working_{function, {}, 0, {}, job.request.max_ulp} {
  auto recipes = job.targets.recipes;
  if (job.targets.loop_detector) {
    recipes.push_back(*job.targets.loop_detector);
  }
  builds_.resize(recipes.size());
  progress.begin("building " + function.name, recipes.size());
  // A GPU's compiler is the slowest, and is usually named last.
  run_in_parallel(recipes.size(), job.options.threads, [&](std::size_t turn) {
    const auto index = recipes.size() - 1 - turn;
    builds_[index] = std::make_unique<Build>(function, recipes[index]);
    progress.advance();
  });
  throw_if_interrupted();
  for (const auto& build : std::span(builds_).first(job.targets.recipes.size())) {
    const bool is_named = !job.request.targets.empty();
    // A target that nobody named, and that cannot compile the code, shows no difference.
    if (build->is_unfit() || (build->is_open() && !build->failure().empty() && !is_named &&
                              !job.options.request.study)) {
      // Whoever audits CUDA code means the GPU, with or without -t.
      skip_build(*build,
                 is_named || is_written_for_cuda(*function.for_cpu) ||
                     (build->recipe().is_cpu() && !build->is_unfit()),
                 record);
    } else if (build->is_open()) {
      (build->failure().empty() ? working_.builds : failed_).push_back(build.get());
      add_target(record.environment, *build);
    } else {
      skip_build(*build, !job.options.request.study && is_named, record);
    }
  }
  if (working_.builds.size() < (failed_.empty() ? 2 : 1)) {
    throw_first_failure("there is only one build");
  }
  working_.compared = working_.builds.size();
  if (job.targets.loop_detector && builds_.back()->failure().empty()) {
    working_.builds.push_back(builds_.back().get());
  }
  for (Build* build : working_.builds) {
    const bool has_own_source =
        function.program && build->recipe().macros() != job.targets.recipes.front().macros();
    working_.variants.push_back(has_own_source && !job.options.request.study
                                    ? find_source_variant(function, *build)
                                    : SourceVariant{});
  }
}

Build& FunctionBuilds::first_on_cpu() const {
  return **std::ranges::find_if(builds_,
                                [](const auto& build) { return build->recipe().is_cpu(); });
}

void FunctionBuilds::throw_first_failure(const char* otherwise) const {
  for (const auto& build : builds_) {
    if (!build->failure().empty()) {
      throw Error("{}: {}", build->name(), build->failure());
    }
  }
  throw Error("{}", otherwise);
}

void skip_build(const Build& build, bool is_shortfall, Record& record) {
  const Skipped skipped{build.name(), build.failure()};
  if (add_once(record.skipped, skipped) && is_shortfall) {
    record.not_done.push_back(shortfall_of(skipped));
  }
}

}  // namespace ulpscope::audit
