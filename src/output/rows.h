#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/output/document.h"

namespace ulpscope {

/// A table for both the terminal and the page. The first row names the columns.
struct Rows {
  std::string alignments;
  std::vector<std::vector<std::string>> rows{};

  void add(std::vector<std::string> row) { rows.push_back(std::move(row)); }
};

/// The first of `rows` names the columns.
inline Sheet sheet_of(const std::string& title, const std::string& alignments,
                      const std::vector<std::vector<std::string>>& rows) {
  Sheet sheet{title, alignments, rows.front()};
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    sheet.rows.emplace_back(row->begin(), row->end());
  }
  return sheet;
}

}  // namespace ulpscope
