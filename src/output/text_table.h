#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// The header and the first `most_rows` rows, in columns that are narrowed to fit the screen.
std::string table_text(const Sheet& sheet, std::size_t indent, std::size_t most_rows = no_limit,
                       bool has_colour = false);

/// Every row on one line, however wide.
std::string unfitted_table_text(const Sheet& sheet);

}  // namespace ulpscope
