#pragma once

#include "src/arrays/text/fields.h"
#include "src/arrays/text/source.h"

namespace ulpscope {

/// How a table is laid out, as its first lines show.
struct TablePlan {
  enum class Column : std::uint8_t { numbers, words, blank };

  Dialect dialect;
  std::vector<Column> columns;
  std::vector<std::string> names;  // One for each column, if there is a header.
  bool names_are_guessed = false;
  std::vector<std::string> units;  // Likewise, if a row of them stands under the header.
  std::vector<std::string> title;  // The other lines above the rows, except comments.
  std::string doubtful_row;        // Tells of a line above the rows that looks like one.
  std::optional<LinePlace> header;
  std::optional<LinePlace> unit_row;
  LinePlace first_row;
  LinePlace first_empty_row;  // One before this belongs to the title.
};

/// Empty if the text is no table. With `must_be_table` that is only where it has no numbers, and an
/// irregular line is left for the reader to name. Throws where the decimal mark is ambiguous.
std::optional<TablePlan> plan_table(const TextSource& source, char decimal_mark,
                                    bool must_be_table);

}  // namespace ulpscope
