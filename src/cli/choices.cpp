#include "src/cli/choices.h"

#include <algorithm>

#include "device/mode.h"
#include "device/model/capabilities.h"
#include "device/reduction_method.h"
#include "reference/operation.h"
#include "src/targets/device_families.h"
#include "src/targets/platforms.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::vector<std::string> modes_of(const std::string& platform) {
  const auto family = device_family(platform);
  if (family == "cublas") {
    return split("pedantic tf32 fp16 bf16");
  }
  std::vector<std::string> names;
  for (const Mode& mode : all_modes()) {
    const char* flags = nullptr;
    if (!host_compiler(platform).empty()) {
      flags = mode.gcc;
    } else if (family == "opencl") {
      flags = mode.opencl;
    } else if (family == "cuda" || platform.starts_with("sm_")) {
      flags = mode.nvrtc;
    }
    if (flags != nullptr) {
      names.emplace_back(mode.name);
    }
  }
  return names;
}

}  // namespace

Choices among(std::string names) {
  return [names = std::move(names)](std::string_view /*typed*/) { return split(names); };
}

std::vector<std::string> format_choices(std::string_view /*typed*/) {
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    names.emplace_back(format->name);
  }
  return names;
}

std::vector<std::string> rounding_choices(std::string_view /*typed*/) {
  std::vector<std::string> names;
  for (const Rounding rounding : required_roundings) {
    names.emplace_back(name_of(rounding));
  }
  return names;
}

std::vector<std::string> reference_rounding_choices(std::string_view typed) {
  auto names = rounding_choices(typed);
  names.emplace_back(name_of(Rounding::away));
  return names;
}

std::vector<std::string> method_choices(std::string_view /*typed*/) {
  return {method_names.begin(), method_names.end()};
}

std::vector<std::string> model_choices(std::string_view /*typed*/) { return models_named("sm_"); }

std::vector<std::string> operation_choices(std::string_view /*typed*/) {
  std::vector<std::string> names;
  std::ranges::transform(all_operations(), std::back_inserter(names), &Operation::name);
  return names;
}

std::vector<std::string> subject_choices(std::string_view typed) {
  auto names = operation_choices(typed);
  for (const Operation& operation : all_operations()) {
    names.emplace_back(name_of(operation.family));
  }
  names.insert(names.end(), {"basic", "mma", "sum"});
  return names;
}

std::vector<std::string> target_choices(std::string_view typed) {
  const auto colon = typed.find(':');
  auto names = split("host gcc clang " + join(device_family_names(), " ") + " reference " +
                     join(model_choices(""), " "));
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(typed); });
  if (colon == typed.npos && names.size() != 1) {
    return names;
  }
  const auto stem = colon == typed.npos
                        ? names.front() + ":"
                        : std::string(typed.substr(0, typed.find_last_of(":+") + 1));
  const auto given = split(stem, ":+");
  for (const auto& mode : modes_of(stem.substr(0, stem.find(':')))) {
    if (std::ranges::count(given, mode) == 0) {
      names.push_back(stem + mode);
    }
  }
  return names;
}

}  // namespace ulpscope
