#pragma once

#include "src/commands/check/record/record.h"
#include "src/output/key_rules.h"

namespace ulpscope::check {

/// Deviations and formats by compute capability. Neighbours that are alike share a column.
struct CapabilityGrid {
  struct Row {
    std::string section;
    std::string label;
    std::vector<std::string> cells;
  };

  struct Column {
    std::string first;  // The capability, or a real GPU's target.
    std::string last;   // Empty unless it spans several.
    std::string mode;
    std::string basis;   // "measured", "verified" or "documents".
    std::string target;  // Of `first`.

    static constexpr std::array key_rules{not_stored("mode"), not_stored("target")};
  };

  std::vector<Column> columns;
  std::vector<Row> rows;
};

/// Empty unless the record has at least four capabilities. A cell is "x" for a documented
/// deviation or a format that is there, "!" for an undocumented one, "." for neither, and empty
/// where nothing that could show it was run.
std::optional<CapabilityGrid> capability_grid(const Record& record);

}  // namespace ulpscope::check
