#pragma once

#include <string>
#include <utility>
#include <vector>

#include "device/kernel_source.h"

namespace ulpscope {

/// NVIDIA's run-time compiler, which needs no GPU. Each function throws, saying how to get it, if
/// it is missing. $ULPSCOPE_NVRTC names the library to use.
namespace nvrtc {

std::pair<int, int> release();

/// Such as "NVRTC 13.0.88".
std::string version();

enum class Product : std::uint8_t { machine_code, ptx };

/// `flags` as NVRTC takes them for that capability (90 for 9.0).
std::vector<std::string> options_for(int capability, const std::vector<std::string>& flags,
                                     Product product = Product::machine_code);

/// Compiles `sources.front()`, or finds it in the cache.
std::string compile(const std::vector<SourceFile>& given, const std::vector<std::string>& options,
                    Product product = Product::machine_code);

}  // namespace nvrtc
}  // namespace ulpscope
