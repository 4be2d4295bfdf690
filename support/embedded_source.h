#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace ulpscope {

/// A file as it was at build time; see cmake/embed.cmake.
struct EmbeddedSource {
  std::string_view name;
  std::string_view text;
};

/// `name` must be one of the files.
inline std::string_view embedded_text(std::span<const EmbeddedSource> files,
                                      std::string_view name) {
  return std::ranges::find(files, name, &EmbeddedSource::name)->text;
}

}  // namespace ulpscope
