#include "src/commands/audit/builds/declarations.h"

#include <algorithm>

#include "device/same_math.h"
#include "src/program/source/excerpting.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

struct Attempt {
  std::optional<CDeclaration> declaration;
  std::string failure;
  bool compiles = true;
};

Attempt read_on(const UserFunction& user, const TargetRecipe& target) {
  Attempt reading{std::nullopt, "", false};
  try {
    const HostCompiler compiler = compiler_of(cpu_in_place_of(target));
    try {
      return {read_declaration(user, compiler), ""};
    } catch (const Error& error) {
      throw_if_interrupted();
      reading.failure = error.what();
    }
    translate_with(compiler, user, "", {"-c", "-O0", "-w"});
    reading.compiles = true;
  } catch (const Error& error) {
    throw_if_interrupted();
    reading.failure = reading.failure.empty() ? error.what() : reading.failure;
  }
  return reading;
}

std::string obstacle_for(const TargetRecipe& target, const Attempt& reading,
                         const CDeclaration& first, const std::string& first_name) {
  const bool has_long_double = std::ranges::any_of(
      first.parameters, [](const auto& one) { return one.parameter.words() > 1; });
  if (has_long_double && !target.is_cpu()) {
    return "the function takes or gives a long double, which a GPU does not have";
  }
  if (!reading.declaration) {
    return reading.compiles ? reading.failure : "";  // The build reports other failures.
  }
  if (reading.declaration->text() == first.text()) {
    return "";
  }
  return fmt::format(
      "it compiles {}, where {} compiles {}; only results of the same types can be compared",
      reading.declaration->text(), first_name, first.text());
}

}  // namespace

HostCompiler compiler_of(const TargetRecipe& recipe) {
  return {recipe.compiler, recipe.open()->description().flags};
}

TargetRecipe cpu_in_place_of(const TargetRecipe& recipe) {
  if (recipe.is_cpu()) {
    return recipe;
  }
  auto host = recipe_for("host", {});
  host.spec.raw_flags = recipe.macros();
  if (recipe.spec.has_mode("same-math")) {  // It gives a CPU some of CUDA's functions.
    host.spec.raw_flags.push_back(same_math::flag);
  }
  return host;
}

Declarations read_declarations(const UserFunction& user, const std::vector<TargetRecipe>& targets,
                               unsigned threads) {
  std::vector<Attempt> readings(targets.size());
  run_in_parallel(targets.size(), threads,
                  [&](std::size_t index) { readings[index] = read_on(user, targets[index]); });
  throw_if_interrupted();
  Declarations all;
  auto first = std::ranges::find_if(readings,
                                    [](const Attempt& one) { return one.declaration.has_value(); });
  const auto gpu = std::ranges::find_if_not(targets, &TargetRecipe::is_cpu);
  if (first == readings.end() && gpu != targets.end() &&
      !readings[gpu - targets.begin()].compiles) {
    // The body may use what only a GPU has.
    first = readings.begin() + (gpu - targets.begin());
    all.why_not_on_cpu = first->failure;
    auto outline = user;
    outline.source = without_bodies(user.source);
    first->declaration = read_on(outline, *gpu).declaration;
  }
  if (first == readings.end() || !first->declaration) {
    throw Error("{}", readings.front().failure);
  }
  all.first = *first->declaration;
  all.first_target = first - readings.begin();
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (auto obstacle = obstacle_for(targets[index], readings[index], all.first,
                                     targets[all.first_target].spec.text);
        !obstacle.empty()) {
      all.obstacles.emplace(targets[index].spec.text, std::move(obstacle));
    }
  }
  return all;
}

}  // namespace ulpscope::audit
