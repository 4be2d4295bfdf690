#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/target.h"

namespace ulpscope {

inline constexpr const char* tensor_modes_are_for_products =
    "a model has the modes tf32, fp16 and bf16 only for check --op matmul in f32";

/// 0 for `family` itself, 1 for "family1", and so on. Empty for a platform of another family.
std::optional<int> device_number(std::string_view platform, std::string_view family);

/// "cuda" for cuda1 and "opencl" for opencl1. Empty for a platform that is no numbered device.
std::string device_family(std::string_view platform);

/// Such as cuda, cuda1, cuda2. Empty where the family's driver is missing.
std::vector<std::string> local_devices(const std::string& family);

/// The targets that `text` stands for: with a wildcard such as "cuda*:ftz", one for each device.
std::vector<std::string> expand_target(const std::string& text);

/// The command that starts the platform's compiler. Empty unless it is this CPU.
std::vector<std::string> host_compiler(const std::string& platform);

/// What stands before a target's colon, in lower case.
std::string platform_in(std::string_view target);

/// Whether `name` is one of our own platforms.
bool is_platform(const std::string& name);

/// Throws for a target that could run nowhere. That is bad input, and no reason for a skip.
void require_platform(const TargetSpec& spec);

/// Throws `Error`, saying what is missing and how to get it, if the target cannot run here.
std::unique_ptr<Target> open_target(const TargetSpec& spec);

}  // namespace ulpscope
