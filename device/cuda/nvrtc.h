#pragma once

#include <string>
#include <vector>

#include "device/kernel_source.h"

namespace ulpscope {

/// NVIDIA's run-time compiler, which needs no GPU. Each function throws, saying how to get it, if
/// it is missing. $ULPSCOPE_NVRTC names the library to use.
namespace nvrtc {

/// Such as "NVRTC 13.0.88".
std::string version();

/// `flags` as NVRTC takes them for that capability (90 for 9.0): long spellings, and of two
/// settings of one option only the last.
std::vector<std::string> options_for(int capability, const std::vector<std::string>& flags);

/// The machine code of `sources.front()`, from the cache if it is there.
std::string compile(const std::vector<SourceFile>& sources,
                    const std::vector<std::string>& options);

}  // namespace nvrtc
}  // namespace ulpscope
