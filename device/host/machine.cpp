#include "device/host/machine.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string cpu_info(std::string_view key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) {
      return std::string(trim(line.substr(line.find(':') + 1)));
    }
  }
  return "";
}

}  // namespace

std::string cpu_name() {
  utsname system{};
  uname(&system);
  const auto model = cpu_info("model name");
  return model.empty() ? system.machine : model;
}

std::vector<std::string> cpu_features() {
  const auto relevant = split("sse4_1 avx avx2 fma fma4 f16c avx512f avx512_fp16 avx512_bf16");
  auto features = split(cpu_info("flags"));
  std::erase_if(features,
                [&](const auto& name) { return std::ranges::count(relevant, name) == 0; });
  return features;
}

std::string libm_name() {
  const auto tunables = environment_variable("GLIBC_TUNABLES");
  return std::string("glibc ") + gnu_get_libc_version() +
         (tunables.empty() ? "" : " with GLIBC_TUNABLES=" + tunables);
}

}  // namespace ulpscope
