#include "src/commands/atlas/plan.h"

#include <algorithm>

#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "src/targets/platforms.h"
#include "support/chosen_names.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::atlas {

bool AtlasPlan::has(const std::string& part) const { return std::ranges::count(parts, part) != 0; }

bool AtlasPlan::has_mode(const std::string& mode) const {
  return std::ranges::count(modes, mode) != 0;
}

std::string AtlasPlan::target(const std::string& mode) const {
  return mode == "default" ? platform : platform + ":" + mode;
}

bool AtlasPlan::narrows_operands(const std::string& mode) const {
  return parse_target(target(mode)).narrows_operands();
}

AtlasPlan plan_atlas(const Request& request, bool has_baseline) {
  if (request.platform.find_first_of(":*") != std::string::npos) {
    throw Error("an atlas is of one platform, such as cuda1 or sm_90; choose modes with --mode");
  }
  if (has_baseline && request.seconds) {
    throw Error("with --baseline nothing is searched, so leave out --seconds");
  }
  const auto named = recipes_in(request.config);
  const auto recipe = recipe_for(request.platform, named);
  if (recipe.spec.platform == "reference") {
    throw Error("the reference has no modes and no errors to map; name another platform");
  }
  AtlasPlan plan{
      named.contains(request.platform) ? request.platform : recipe.spec.platform, {}, {}, {}};
  for (const auto& name : request.ops) {
    std::ranges::copy(operations_named(name), std::back_inserter(plan.operations));
  }
  if (request.ops.empty()) {
    for (const Operation& operation : all_operations()) {
      plan.operations.push_back(&operation);
    }
  }
  const auto description = recipe.open()->description();
  const bool is_real_gpu =
      description.toolchain == Toolchain::nvrtc && description.origin == Origin::measured;

  using namespace atlas_part;
  plan.parts = ChosenNames("--only", request.parts, split(atlas_parts)).names();
  if (request.parts.empty()) {
    std::erase_if(plan.parts, [&](const std::string& part) {
      return (part == tensor_cores &&
              (description.toolchain != Toolchain::nvrtc || !request.ops.empty())) ||
             (part == divisions && !is_real_gpu) ||
             (part == capabilities && (has_baseline || !request.ops.empty()));
    });
  }
  auto modes = split(atlas_modes);
  if (description.origin != Origin::measured || description.toolchain == Toolchain::opencl) {
    std::erase_if(modes, [&](const std::string& mode) { return plan.narrows_operands(mode); });
  }
  plan.modes = ChosenNames("--mode", request.modes, modes).names();
  return plan;
}

}  // namespace ulpscope::atlas
