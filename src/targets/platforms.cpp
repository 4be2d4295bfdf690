#include "src/targets/platforms.h"

#include <algorithm>
#include <charconv>

#include "device/cuda/cuda_target.h"
#include "device/cuda/early_target.h"
#include "device/host/host_target.h"
#include "device/model/capabilities.h"
#include "src/targets/device_families.h"
#include "src/targets/reference_target.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope {
namespace {

const DeviceFamily* family_of(std::string_view platform) {
  const auto families = device_families();
  const auto found = std::ranges::find_if(families, [&](const DeviceFamily& family) {
    return device_number(platform, family.name).has_value();
  });
  return found == families.end() ? nullptr : &*found;
}

std::unique_ptr<Target> open_model(const TargetSpec& spec, int capability) {
  if (spec.narrows_operands()) {
    throw Error("{}", tensor_modes_are_for_products);
  }
  return capability < first_compiled ? open_early_model(spec, capability)
                                     : open_cuda_model(spec, capability);
}

}  // namespace

std::optional<int> device_number(std::string_view platform, std::string_view family) {
  if (!platform.starts_with(family)) {
    return std::nullopt;
  }
  const auto digits = platform.substr(family.size());
  int number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (digits.empty() || (error == std::errc{} && end == digits.end())) {
    return number;
  }
  return std::nullopt;
}

std::string device_family(std::string_view platform) {
  const DeviceFamily* family = family_of(platform);
  return family != nullptr ? family->name : "";
}

std::vector<std::string> local_devices(const std::string& family) {
  try {
    const DeviceFamily* row = family_of(family);
    std::vector<std::string> names(row != nullptr ? row->count() : 0, family);
    for (std::size_t number = 1; number < names.size(); ++number) {
      names[number] += std::to_string(number);
    }
    return names;
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::string> expand_target(const std::string& text) {
  const auto colon = std::min(text.find(':'), text.size());
  auto stem = platform_in(text);
  if (!stem.ends_with('*')) {
    return {text};
  }
  stem.pop_back();
  const bool is_model = stem.starts_with("sm_");
  if (!is_model && (stem.empty() || device_family(stem) != stem)) {
    throw Error("target '{}': the wildcards are {}* and sm_*", excerpt(text),
                join(device_family_names(), "*, "));
  }
  auto targets = is_model ? models_named(stem) : local_devices(stem);
  if (targets.empty()) {
    targets = {stem};  // Opening it says what is missing.
  }
  for (auto& target : targets) {
    target += text.substr(colon);
  }
  return targets;
}

std::vector<std::string> host_compiler(const std::string& platform) {
  if (platform == "host") {
    const auto command = environment_variable("CXX");
    const auto chosen = find_program(command).empty() ? split_words(command) : std::vector{command};
    return chosen.empty() ? std::vector<std::string>{"c++"} : chosen;
  }
  if (platform == "gcc" || platform == "clang") {
    return {platform == "gcc" ? "g++" : "clang++"};
  }
  return {};
}

std::string platform_in(std::string_view target) {
  return lower_case(trim(target.substr(0, target.find(':'))));
}

bool is_platform(const std::string& name) {
  return name == "reference" || family_of(name) != nullptr || !host_compiler(name).empty() ||
         modelled_capability(name).has_value();
}

void require_platform(const TargetSpec& spec) {
  const DeviceFamily* family = family_of(spec.platform);
  if (spec.platform == "reference") {
    if (!spec.modes.empty() || !spec.raw_flags.empty()) {
      throw Error("target '{}': the reference takes no modes or flags", spec.text);
    }
  } else if (family != nullptr && family->open == nullptr) {
    throw Error("{} is only for check --op matmul in f32", family->name);
  } else if (!is_platform(spec.platform)) {
    throw Error(
        "no platform '{}'; the platforms are host, gcc, clang, {} (with a number for a "
        "further device), sm_{} ... sm_{} and reference. Flags follow a colon, as in 'gcc:-O3', "
        "and host is the compiler that $CXX names. ulpscope.toml can define more",
        excerpt(spec.platform), join(device_family_names(), ", "), modelled_capabilities.front(),
        modelled_capabilities.back());
  }
}

std::unique_ptr<Target> open_target(const TargetSpec& spec) {
  require_platform(spec);
  if (const DeviceFamily* family = family_of(spec.platform)) {
    return family->open(spec, device_number(spec.platform, family->name).value_or(0));
  }
  if (const auto capability = modelled_capability(spec.platform)) {
    return open_model(spec, *capability);
  }
  return spec.platform == "reference" ? open_reference()
                                      : open_host(spec, host_compiler(spec.platform));
}

}  // namespace ulpscope
