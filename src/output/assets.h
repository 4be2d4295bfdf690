#pragma once

#include <string>

#include "support/embedded_source.h"

namespace ulpscope {

/// The files of src/output/assets, as they were at build time.
std::span<const EmbeddedSource> page_assets();

inline std::string asset(std::string_view name) {
  return std::string(embedded_text(page_assets(), name));
}

}  // namespace ulpscope
