#pragma once

#include <span>
#include <string_view>

namespace ulpscope {

struct EmbeddedSource {
  std::string_view name;
  std::string_view text;
};

/// The files of device/kernels, as they were at build time.
std::span<const EmbeddedSource> embedded_sources();

}  // namespace ulpscope
