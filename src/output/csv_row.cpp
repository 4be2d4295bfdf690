#include "src/output/csv_row.h"

#include <algorithm>

#include "support/text.h"

namespace ulpscope {
namespace {

std::string cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(text.begin(), '\'');  // A spreadsheet would run it as a formula.
  }
  if (text.find_first_of(",\"\r\n") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char byte : text) {
    quoted.append(byte == '"' ? 2 : 1, byte);
  }
  return quoted + '"';
}

}  // namespace

std::string csv_row(std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), cell);
  return join(cells, ",") + "\r\n";
}

}  // namespace ulpscope
