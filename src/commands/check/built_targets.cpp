#include "src/commands/check/built_targets.h"

#include <algorithm>

#include "src/targets/choice.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

/// Leaves out what the user did not ask for and the target has nothing to say about.
bool is_worth_running(const OperationBuild& runner, const Job& job, const Request& request) {
  const auto& spec = runner.recipe().spec;
  const bool only_narrows = spec.narrows_operands() && spec.modes.size() == 1;
  if (only_narrows && job.subject.operation->family != Family::matrix &&
      (request.targets.empty() || (request.ops.empty() && !job.file))) {
    return false;
  }
  return job.subject.rounding == Rounding::nearest || job.file || !request.roundings.empty() ||
         runner.documentation().promises_rounding_modes();
}

struct Candidate {
  TargetRecipe recipe;
  BuiltTarget built{};
  std::string obstacle{};
  bool is_needed = true;
};

/// Null unless the target is a real GPU in a mode that its capability's model has.
std::unique_ptr<OperationBuild> model_of(const OperationBuild& runner) {
  const auto& target = runner.description();
  auto spec = runner.recipe().spec;
  spec.platform = "sm_" + join(split(target.capability, "."), "");
  if (target.toolchain != Toolchain::nvrtc || target.origin != Origin::measured) {
    return nullptr;
  }
  try {
    return std::make_unique<OperationBuild>(TargetRecipe{spec});
  } catch (const Error&) {
    return nullptr;
  }
}

void open_and_plan(Candidate& candidate, const std::vector<Job>& jobs, const Request& request) {
  auto& [runner, takes, model] = candidate.built;
  runner = std::make_unique<OperationBuild>(candidate.recipe);
  model = model_of(*runner);
  const Job* refused = nullptr;
  for (const Job& job : jobs) {
    const bool wanted = is_worth_running(*runner, job, request);
    takes.push_back(wanted && runner->supports(job.subject));
    if (takes.back() && model) {
      model->add(job.subject);
    }
    if (takes.back()) {
      runner->add(job.subject);
    } else if (wanted && (refused == nullptr || job.file)) {
      refused = &job;
    }
  }
  const bool takes_any = std::ranges::count(takes, true) > 0;
  candidate.is_needed = takes_any || refused != nullptr || !request.targets.empty();
  // Passing over one of the user's files in silence would look like a match.
  if (!takes_any || (refused != nullptr && refused->file && !request.targets.empty())) {
    if (refused == nullptr) {
      throw Error("this mode changes only dot and matmul in f32");
    }
    const auto& [operation, format, rounding] = refused->subject;
    throw Error("it has no {} for {} with rounding {}{}", operation->name, format->name,
                name_of(rounding),
                jobs.size() > 1 && !takes_any ? ", nor anything else asked for" : "");
  }
}

void build(std::vector<Candidate>& candidates, unsigned threads, Progress& progress) {
  std::vector<std::pair<Candidate*, std::string>> modules;
  for (auto& candidate : candidates) {
    if (candidate.obstacle.empty()) {
      for (const auto& name : candidate.built.runner->groups()) {
        modules.emplace_back(&candidate, name);
      }
    }
  }
  std::vector<std::string> obstacles(modules.size());
  auto model_obstacles = obstacles;
  progress.begin("compiling", modules.size());
  run_in_parallel(modules.size(), threads, [&](std::size_t index) {
    obstacles[index] =
        obstacle_in([&] { modules[index].first->built.runner->module(modules[index].second); });
    if (const auto& model = modules[index].first->built.model) {
      model_obstacles[index] = obstacle_in([&] { model->module(modules[index].second); });
    }
    progress.advance();
  });
  for (std::size_t index = 0; index < modules.size(); ++index) {
    auto& obstacle = modules[index].first->obstacle;
    obstacle = obstacle.empty() ? obstacles[index] : obstacle;
    if (!model_obstacles[index].empty()) {
      modules[index].first->built.model.reset();
    }
  }
}

}  // namespace

BuiltTargets build_targets(const Request& request, const std::vector<Job>& jobs, unsigned threads,
                           Progress& progress) {
  std::vector<Candidate> candidates;
  // Working out the defaults starts the GPU's driver.
  const auto by_default = request.targets.empty() ? default_targets(request) : request.targets;
  for (auto& recipe : chosen_recipes(request.targets, request.config, by_default)) {
    candidates.push_back({std::move(recipe)});
  }
  run_in_parallel(candidates.size(), threads, [&](std::size_t index) {
    candidates[index].obstacle =
        obstacle_in([&] { open_and_plan(candidates[index], jobs, request); });
  });
  throw_if_interrupted();
  build(candidates, threads, progress);
  throw_if_interrupted();

  BuiltTargets built;
  for (auto& candidate : candidates) {
    if (candidate.obstacle.empty()) {
      built.targets.push_back(std::move(candidate.built));
    } else if (candidate.is_needed) {
      built.skipped.push_back({candidate.recipe.spec.text, candidate.obstacle});
    }
  }
  return built;
}

std::vector<std::optional<std::size_t>> partners(const std::vector<BuiltTarget>& targets) {
  std::vector<std::optional<std::size_t>> chosen(targets.size());
  const auto is_gpu = [&](std::size_t index) {
    const auto& description = targets[index].runner->description();
    return !description.capability.empty() || !description.driver.empty();
  };
  for (std::size_t second = 0; second < targets.size(); ++second) {
    const auto& own = targets[second].runner->recipe().spec;
    int best = 0;
    for (std::size_t first = 0; first < targets.size(); ++first) {
      const auto& other = targets[first].runner->recipe().spec;
      const bool comes_first = is_gpu(first) == is_gpu(second) ? first < second : is_gpu(second);
      // Two builds for one platform are set side by side only if there is nothing else to compare.
      const bool is_same_platform = platform_in(other.text) == platform_in(own.text);
      if (!comes_first || (is_same_platform && targets.size() > 2) ||
          other.platform == "reference" || own.platform == "reference") {
        continue;
      }
      const int fit =
          1 + (other.modes == own.modes ? 1 : 0) + (is_gpu(first) != is_gpu(second) ? 2 : 0);
      if (fit > best) {
        best = fit;
        chosen[second] = first;
      }
    }
  }
  return chosen;
}

}  // namespace ulpscope::check
