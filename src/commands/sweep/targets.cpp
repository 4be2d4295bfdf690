#include "src/commands/sweep/targets.h"

#include <algorithm>
#include <cmath>

#include "device/kernel_source.h"
#include "src/targets/choice.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

bool are_identical(const Target& one, const Target& other) {
  const auto identity = [](const TargetDescription& of) {
    return std::tie(of.device, of.driver, of.command);
  };
  return !one.description().driver.empty() &&
         identity(one.description()) == identity(other.description());
}

/// Ranks on one machine divide the devices, or share them if there are too few.
void spread_over_identical_devices(SweepTarget& named, const Part& part) {
  std::vector<std::pair<std::string, std::unique_ptr<Target>>> devices;
  for (const auto& platform : local_devices(device_family(named.recipe.spec.platform))) {
    auto spec = named.recipe.spec;
    spec.platform = platform;
    auto target = open_target(spec);
    if (are_identical(*named.target, *target)) {
      devices.emplace_back(platform, std::move(target));
    } else {
      named.unlike.push_back(fmt::format("{} ({})", platform, target->description().device));
    }
  }
  if (devices.empty()) {
    return;
  }
  named.platforms.clear();
  std::vector<std::unique_ptr<Target>> own;
  for (auto index = part.local_index % devices.size(); index < devices.size();
       index += part.local_count) {
    named.platforms.push_back(devices[index].first);
    own.push_back(std::move(devices[index].second));
  }
  named.target = std::make_shared<SpreadTarget>(std::move(own));
}

}  // namespace

std::vector<WorkShare> SweepTarget::shares(std::uint64_t inputs) const {
  const auto* spread = dynamic_cast<const SpreadTarget*>(target.get());
  const auto fractions = spread != nullptr ? spread->shares() : std::vector{1.0};
  std::vector<WorkShare> all;
  for (std::size_t index = 0; index < fractions.size(); ++index) {
    all.push_back(
        {recipe.spec.text, platforms[index], target->description().device,
         static_cast<std::uint64_t>(std::round(fractions[index] * static_cast<double>(inputs))),
         index == 0 ? unlike : std::vector<std::string>{}});
  }
  return all;
}

std::vector<SweepTarget> open_sweep_targets(Request& request, bool spread, const Part& part,
                                            std::vector<Skipped>& skipped) {
  settle_targets(request.targets, request.config);
  const bool by_default = request.targets.empty();
  std::vector<SweepTarget> targets;
  const auto defaults = split(is_compiled_file(request.source.value_or("")) ? "host" : "cuda host");
  for (const auto& recipe : chosen_recipes(request.targets, request.config, defaults)) {
    const TargetSpec& spec = recipe.spec;
    try {
      if (by_default && !targets.empty()) {
        break;
      }
      SweepTarget named{recipe, recipe.open(), {spec.platform}};
      if (spread && std::ranges::any_of(targets, [&](const SweepTarget& earlier) {
            return earlier.recipe.spec.platform != spec.platform &&
                   are_identical(*earlier.target, *named.target);
          })) {
        std::erase(request.targets, spec.text);
        continue;
      }
      if (spread) {
        spread_over_identical_devices(named, part);
      }
      targets.push_back(std::move(named));
    } catch (const Error& error) {
      skipped.push_back({spec.text, error.what()});
    }
  }
  return targets;
}

}  // namespace ulpscope::sweep
