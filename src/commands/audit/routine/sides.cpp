#include "src/commands/audit/routine/sides.h"

#include <algorithm>

#include "device/host/folder_compiler.h"
#include "device/kernel_source.h"
#include "src/commands/audit/project.h"
#include "src/commands/common/skipped.h"
#include "src/program/fortran/reader.h"
#include "src/program/routine/reader.h"
#include "src/program/routine/sources.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

/// What decides the source that a side compiles.
struct VersionKey {
  bool is_rival;
  std::vector<std::string> macros;
  routine::Platform platform;

  friend bool operator==(const VersionKey&, const VersionKey&) = default;
};

/// NAME or FILE:NAME, where a name may hold "::".
UserFunction rival_of(const FunctionRequest& request) {
  const auto [file, name] = rival_parts(*request.against);
  return function_in_project(request, file.empty() ? *request.file : file, name);
}

int capability_of(const TargetRecipe& recipe) {
  auto digits = recipe.is_cpu() ? "" : recipe.open()->description().capability;
  std::erase(digits, '.');
  constexpr int first_with_compiler = 75;
  return std::atoi(digits.c_str()) >= first_with_compiler ? std::atoi(digits.c_str()) : 0;
}

/// Only a source that asks what it is compiled for needs a version for each platform.
routine::Platform platform_for(const UserFunction& user, const TargetRecipe& recipe,
                               const std::vector<TargetRecipe>& recipes) {
  routine::Platform platform;
  if (is_fortran_file(user.file)) {
    return platform;
  }
  const bool asks = routine::asks_for_gpu(user);
  for (const TargetRecipe& one : asks && !recipe.is_cpu() ? std::vector{recipe} : recipes) {
    if (const int capability = capability_of(one); capability != 0) {
      platform.capability = capability;
      break;
    }
  }
  platform.is_cpu = asks && recipe.is_cpu() && !routine::is_marked_as_kernel(user);
  return platform;
}

/// Without -t, one CPU and one GPU are enough for CUDA code and for --against. With --against, one
/// target needs no partner.
std::vector<TargetRecipe> recipes_for(const FunctionJob& job) {
  const auto& all = job.targets.recipes;
  if (job.request.targets.empty() && (job.request.against || is_cuda_file(*job.request.file))) {
    return {all.front(), all.back()};
  }
  return job.request.against && job.request.targets.size() == 1
             ? std::vector{all.front(), all.front()}
             : all;
}

}  // namespace

Sides::Sides(const FunctionJob& job, Record& record, Progress& progress)
    : has_rival(job.request.against.has_value()) {
  const UserFunction mine =
      function_in_project(job.request, *job.request.file, job.source.selector);
  const UserFunction first = has_rival ? rival_of(job.request) : mine;
  text = {std::make_shared<UserFunction>(mine), mine.file, mine.source};
  const auto recipes = recipes_for(job);
  std::vector<VersionKey> keys;
  for (const TargetRecipe& recipe : recipes) {
    const bool is_rival = has_rival && all.empty();
    const UserFunction& user = is_rival ? first : mine;
    VersionKey key{is_rival, recipe.macros(), platform_for(user, recipe, recipes)};
    if (is_fortran_file(user.file)) {
      std::ranges::copy(fortran_dialect(recipe.spec.raw_flags), std::back_inserter(key.macros));
    }
    if (add_once(keys, key)) {
      macros.push_back(key.macros);
    }
    all.push_back({static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin()), nullptr});
  }
  versions.resize(keys.size());
  progress.begin("building " + job.source.name, keys.size() + all.size());
  run_in_parallel(keys.size(), job.options.threads, [&](std::size_t index) {
    auto user = keys[index].is_rival ? first : mine;
    std::ranges::copy(keys[index].macros, std::back_inserter(user.preprocessor));
    for (UserFunction& other : user.others) {
      other.preprocessor = user.preprocessor;
    }
    try {
      versions[index] = is_fortran_file(user.file)
                            ? fortran::read_procedure(user)
                            : routine::read_routine(user, keys[index].platform, job.avoids_cuda);
    } catch (const Error& error) {
      throw UnreadRoutine("{}{}", keys[index].is_rival ? "--against " + user.name + ": " : "",
                          error.what());
    }
    progress.advance();
  });
  throw_if_interrupted();
  std::vector<std::string> failures(all.size());
  run_in_parallel(all.size(), job.options.threads, [&](std::size_t turn) {
    const auto index = all.size() - 1 - turn;  // A GPU's compiler is the slowest.
    all[index].build = std::make_unique<RoutineBuild>(versions[all[index].version], recipes[index]);
    try {
      all[index].build->compile();
      all[index].build->module();
    } catch (const Error& error) {
      failures[index] = error.what();
    }
    progress.advance();
  });
  throw_if_interrupted();
  const auto failure = std::ranges::find_if_not(failures, &std::string::empty);
  if (!failures.front().empty() || std::ranges::count(failures, "") < 2) {
    throw Error("{}: {}", all[failure - failures.begin()].label(), *failure);
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    Side& side = all[index];
    if (failures[index].empty()) {
      add_target(record.environment, *side.build);
    } else if (add_once(record.skipped, {side.label(), failures[index]}) &&
               (!job.request.targets.empty() || recipes[index].is_cpu() ||
                is_cuda_file(mine.file))) {
      record.not_done.push_back(shortfall_of(record.skipped.back()));
    }
    const bool is_namesake = index == 0 && first.name == mine.name;
    if (has_rival) {
      side.function = is_namesake ? *job.request.against : reading_of(side).name;
    }
    if (!failures[index].empty()) {
      side.build.reset();
    }
  }
  std::erase_if(all, [](const Side& side) { return !side.build; });
}

}  // namespace ulpscope::audit
