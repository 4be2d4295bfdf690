#include "src/commands/audit/target_choice.h"

#include <algorithm>

#include "device/cuda/cuda_context.h"
#include "device/cuda/gpu.h"
#include "device/host/folder_compiler.h"
#include "src/commands/audit/builds/function_sources.h"
#include "src/commands/audit/flag_study.h"
#include "src/commands/audit/project.h"
#include "src/commands/common/skipped.h"
#include "src/program/fortran/outline.h"
#include "src/program/routine/sources.h"
#include "src/program/source/excerpting.h"
#include "src/program/source/openmp.h"
#include "src/targets/choice.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::audit {

TargetWishes target_wishes(const FunctionRequest& request, const std::string& function) {
  TargetWishes wishes{request.targets, {}};
  for (const auto& file : request.other_files) {
    if (is_for_linker(file)) {
      wishes.linked.push_back(std::filesystem::absolute(file));
    }
  }
  if (request.file && is_fortran_file(*request.file)) {
    wishes.is_fortran = true;
    wishes.has_openmp =
        !fortran::Outline(*request.file, read_source(*request.file)).openmp_regions.empty();
  } else if (request.file && !is_fpcore_file(*request.file)) {
    const auto whole = routine::spliced(function_in_project(request, *request.file, function));
    wishes.has_openmp = whole.source.find("omp ") != std::string::npos &&
                        !openmp_regions(reachable_part(whole)).empty();
  }
  return wishes;
}

bool uses_openmp(const TargetRecipe& recipe) {
  return std::ranges::any_of(recipe.spec.raw_flags,
                             [](const std::string& flag) { return flag.starts_with("-fopenmp"); });
}

TargetChoice choose_targets(const TargetWishes& wishes, NamedRecipes named,
                            const std::optional<TargetRecipe>& project, const Options& options,
                            Record& record) {
  const auto& names = wishes.names;
  const bool is_study = options.request.study;
  auto usual = split(is_study ? "gcc clang cuda sm_90" : "gcc clang gcc:fma clang:fma cuda sm_90");
  if (names.empty()) {
    named.clear();
  }
  if (wishes.is_fortran) {
    usual = split("gcc gcc:-O3 gcc:fma");
  }
  if (wishes.has_openmp && !is_study) {
    usual.insert(usual.end() - (wishes.is_fortran ? 1 : 2), "gcc:-fopenmp");
  }
  if (project) {
    named.emplace(project_target, *project);
    usual.insert(usual.begin(), project_target);
  }
  std::vector<TargetRecipe> recipes;
  for (const auto& name : chosen_targets(names, usual)) {
    recipes.push_back(recipe_for(name, named));
    if (recipes.back().spec.platform == "reference") {
      throw Error(
          "audit shows the exact value beside every example; to compare with strict IEEE "
          "arithmetic, use -t host:strict");
    }
  }
  if (recipes.size() == 1 && !is_study) {
    recipes.push_back(
        recipe_for(recipes[0].spec.text == "host:strict" ? "host" : "host:strict", {}));
  }
  const auto link = [&](TargetRecipe& recipe) {
    if (recipe.is_cpu()) {
      std::ranges::copy(wishes.linked, std::back_inserter(recipe.spec.raw_flags));
    }
  };
  std::ranges::for_each(recipes, link);
  std::vector<std::string> failures(recipes.size());
  run_in_parallel(recipes.size(), options.threads, [&](std::size_t index) {
    failures[index] = obstacle_in([&] {
      // The worker and this process take the driver's time to start side by side.
      const auto gpu = device_number(recipes[index].spec.platform, "cuda");
      const auto worker = gpu && Gpu::has_driver() ? cuda_worker(*gpu) : nullptr;
      recipes[index].open();
      if (worker) {
        worker->describe();  // A GPU too full to use must not come out as the function's failure.
      }
    });
  });
  throw_if_interrupted();
  // The model stands in only where there is no GPU.
  const bool has_gpu = names.empty() && !wishes.is_fortran && failures.end()[-2].empty();
  TargetChoice choice;
  for (std::size_t index = 0; index < recipes.size() - (has_gpu ? 1 : 0); ++index) {
    const auto& name = recipes[index].spec.text;
    if (failures[index].empty()) {
      choice.recipes.push_back(recipes[index]);
    } else if (add_once(record.skipped, {name, failures[index]}) && !names.empty()) {
      record.not_done.push_back(shortfall_of(record.skipped.back()));
    }
  }
  if (choice.recipes.size() < (is_study ? 1 : 2)) {
    const auto& [target, reason] = record.skipped.front();
    throw Error("there is nothing to compare, as {}{}", shortfall_of({target, reason}),
                target.starts_with("cuda") && reason.starts_with("no NVIDIA")
                    ? ", or give -t sm_90, a model of an H100"
                    : "");
  }
  if (is_study) {
    choice.recipes = study_recipes(choice.recipes, options.request);
  }
  if (std::ranges::none_of(choice.recipes, &TargetRecipe::is_cpu)) {
    link(choice.loop_detector.emplace(recipe_for("host", {})));
  }
  choice.runs_openmp = wishes.has_openmp && std::ranges::any_of(choice.recipes, uses_openmp);
  return choice;
}

}  // namespace ulpscope::audit
