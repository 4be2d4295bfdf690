#include "device/platforms.h"

#include <charconv>
#include <optional>

#include "device/cuda/cuda_target.h"
#include "device/host/host_target.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// 0 for `family` itself, 1 for "family1", and so on.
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

}  // namespace

Opener find_platform(const std::string& platform) {
  const auto on_host = [](const std::vector<std::string>& compiler) {
    return [compiler](const TargetSpec& spec) { return open_host(spec, compiler); };
  };
  if (platform == "host") {
    const auto chosen = split(environment_variable("CXX"));
    return on_host(chosen.empty() ? std::vector<std::string>{"c++"} : chosen);
  }
  if (platform == "gcc") {
    return on_host({"g++"});
  }
  if (platform == "clang") {
    return on_host({"clang++"});
  }
  if (const auto number = device_number(platform, "cuda")) {
    return [device = *number](const TargetSpec& spec) { return open_cuda(spec, device); };
  }
  throw Error(
      "no platform '{}'; the platforms are host, gcc, clang, cuda, cuda1, ... and reference",
      excerpt(platform));
}

}  // namespace ulpscope
