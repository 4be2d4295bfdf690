#pragma once

#include <algorithm>

#include "device/embedded_sources.h"
#include "device/kernel_source.h"

namespace ulpscope {

/// `name` must be a file of device/kernels.
inline SourceFile embedded_file(std::string_view name) {
  const auto source = std::ranges::find(embedded_sources(), name, &EmbeddedSource::name);
  return {std::string(name), std::string(source->text)};
}

}  // namespace ulpscope
