#pragma once

#include <string>
#include <utility>
#include <vector>

namespace ulpscope {

/// A table for both the terminal and the page. The first row names the columns.
struct Rows {
  std::string alignments;
  std::vector<std::vector<std::string>> rows{};

  void add(std::vector<std::string> row) { rows.push_back(std::move(row)); }
};

}  // namespace ulpscope
