#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ulpscope {

/// Whether the library's function of this name, as the linker spells it, writes to a file or
/// stream.
inline bool prints(std::string_view symbol) {
  constexpr auto of_c = std::to_array<std::string_view>(
      {"printf", "fprintf", "dprintf", "vprintf", "vfprintf", "__printf_chk", "__fprintf_chk",
       "puts", "fputs", "putchar", "putc", "fputc", "fwrite", "write", "pwrite"});
  // Members of std::ostream, and operator<< beside it.
  return std::ranges::count(of_c, symbol) != 0 || symbol.starts_with("_ZNSols") ||
         symbol.starts_with("_ZNSo5write") ||
         (symbol.starts_with("_ZStls") && symbol.find("basic_ostream") != std::string_view::npos);
}

}  // namespace ulpscope
