#include "src/targets/environment.h"

#include <algorithm>
#include <array>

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

void add_target(Environment& environment, TargetRunner& runner) {
  Traits traits;
  std::string libm;
  std::vector<std::string> vector_math;
  for (const auto& name : runner.module_names()) {
    const auto& built = runner.module(name);
    traits = traits | built.traits;
    // A library among the flags is loaded only by the modules that call it.
    libm = std::max(libm, built.module->c_library(),
                    [](auto& a, auto& b) { return a.size() < b.size(); });
    std::ranges::move(built.module->vector_math(), std::back_inserter(vector_math));
  }
  const bool is_new = environment.compiler_for(runner.spec().text) == nullptr;
  add_target(environment, runner.spec().text, runner.description(), traits, vector_math);
  if (const auto names = runner.module_names();
      is_new && !names.empty() && runner.description().has_exception_flags) {
    const bool is_early = detects_tininess_before_rounding(*runner.module(names.front()).module);
    environment.compilers.back().tininess = is_early ? "before-rounding" : "after-rounding";
  }
  set_c_library(environment, runner.spec().text, libm);
}

void add_target(Environment& environment, const std::string& name, const TargetDescription& target,
                Traits traits, const std::vector<std::string>& vector_math) {
  if (environment.compiler_for(name) != nullptr) {
    return;
  }
  environment.compilers.push_back({name, std::string(name_of(target.origin)), target.device,
                                   target.capability, target.driver, target.compiler,
                                   target.command, names_of(traits), vector_math});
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

void set_c_library(Environment& environment, const std::string& target, const std::string& libm) {
  auto& compilers = environment.compilers;
  const auto compiler = std::ranges::find(compilers, target, &Compiler::target);
  if (libm.empty() || compiler == compilers.end()) {
    return;
  }
  if (std::none_of(compilers.begin(), compiler,
                   [](const Compiler& one) { return one.libm.has_value(); })) {
    environment.libm = libm;
  }
  compiler->libm = libm;
}

}  // namespace ulpscope
