#include "src/targets/environment.h"

#include <algorithm>
#include <array>

#include "device/canary.h"
#include "device/host/machine.h"

namespace ulpscope {

std::string_view program_version() { return ULPSCOPE_VERSION; }

std::string_view name_of(Origin origin) {
  constexpr std::array<std::string_view, 3> names{"measured", "modelled", "exact"};
  return names.at(static_cast<std::size_t>(origin));
}

Environment describe_machine(std::uint64_t seed) {
  Environment environment;
  environment.ulpscope = program_version();
  environment.reference = reference_version();
  environment.cpu = cpu_name();
  environment.cpu_features = cpu_features();
  environment.libm = libm_name();
  environment.seed = seed;
  return environment;
}

void add_target(Environment& environment, const std::string& name,
                const TargetDescription& target) {
  if (environment.compiler_for(name) != nullptr) {
    return;
  }
  environment.compilers.push_back({name,
                                   std::string(name_of(target.origin)),
                                   target.device,
                                   target.capability,
                                   target.driver,
                                   target.compiler,
                                   target.command,
                                   {},
                                   {}});
  if (target.evidence != Evidence::none) {
    environment.compilers.back().evidence =
        target.evidence == Evidence::hardware ? "hardware" : "documents";
  }
  if (!environment.gpu && !target.capability.empty() && target.origin == Origin::measured) {
    environment.gpu = target.device;
    environment.capability = target.capability;
    environment.driver = target.driver;
    environment.toolkit = target.compiler;
  }
}

void add_target(Environment& environment, const TargetBuild& build) {
  auto& compilers = environment.compilers;
  if (environment.compiler_for(build.name()) == nullptr) {
    Traits traits;
    for (const auto& group : build.groups()) {
      traits = traits | build.traits(group);
    }
    add_target(environment, build.name(), build.description());
    compilers.back().canary = names_of(traits);
    compilers.back().vector_math = build.vector_math();
  }
  // The C library of the first target that has one is also the environment's own.
  if (const auto libm = build.c_library(); !libm.empty()) {
    const auto own = std::ranges::find(compilers, build.name(), &Compiler::target);
    if (std::none_of(compilers.begin(), own,
                     [](const Compiler& one) { return one.libm.has_value(); })) {
      environment.libm = libm;
    }
    own->libm = libm;
  }
}

void add_target(Environment& environment, const OperationBuild& build) {
  const bool is_new = environment.compiler_for(build.name()) == nullptr;
  add_target(environment, static_cast<const TargetBuild&>(build));
  if (const auto groups = build.groups();
      is_new && !groups.empty() && build.description().has_exception_flags) {
    const bool is_early = detects_tininess_before_rounding(build.module(groups.front()));
    environment.compilers.back().tininess = is_early ? "before-rounding" : "after-rounding";
  }
}

}  // namespace ulpscope
