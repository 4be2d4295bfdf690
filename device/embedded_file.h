#pragma once

#include "device/kernel_source.h"
#include "support/embedded_source.h"

namespace ulpscope {

/// The files of device/kernels.
std::span<const EmbeddedSource> embedded_sources();

inline SourceFile embedded_file(std::string_view name) {
  return {std::string(name), std::string(embedded_text(embedded_sources(), name))};
}

}  // namespace ulpscope
