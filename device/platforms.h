#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "device/target.h"

namespace ulpscope {

/// Throws `Error`, saying what is missing and how to get it, if the target cannot run here.
using Opener = std::function<std::unique_ptr<Target>(const TargetSpec&)>;

inline constexpr const char* only_tensor_cores_are_modelled =
    "only its tensor cores are modelled, for check --op mma, and for matmul in the modes tf32, "
    "fp16 and bf16";

/// 0 for `family` itself, 1 for "family1", and so on. Empty for a platform of another family.
std::optional<int> device_number(std::string_view platform, std::string_view family);

/// The command that starts the platform's compiler. Empty unless it is this CPU.
std::vector<std::string> host_compiler(const std::string& platform);

/// Throws if there is no platform of that name anywhere.
Opener find_platform(const std::string& platform);

}  // namespace ulpscope
