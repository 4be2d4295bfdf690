#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/record.h"
#include "src/judge/causes.h"
#include "src/output/csv_row.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::vector<std::string> cells_of(const Result& result, const Request& request) {
  const auto worst = result.worst.value_or(Witness{});
  const auto file = result.file.value_or(FileMatch{});
  std::vector<std::string> cells{result.target,
                                 result.origin,
                                 result.op,
                                 result.format,
                                 result.rounding,
                                 std::to_string(result.cases),
                                 std::to_string(result.misrounded),
                                 fmt::format("{}", result.max_ulp_error),
                                 fmt::format("{:.0f}", result.max_ulp_distance),
                                 join(worst.inputs, " "),
                                 worst.got,
                                 worst.expected,
                                 result.bound.value_or(""),
                                 file.file,
                                 file.file_mismatches ? std::to_string(*file.file_mismatches) : "",
                                 findings_in(result, request).empty() ? "no" : "yes"};
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    const auto found =
        std::ranges::find(result.deviations, name_of(static_cast<Kind>(kind)), &Deviation::kind);
    cells.push_back(std::to_string(found == result.deviations.end() ? 0 : found->count));
  }
  cells.push_back(result.study ? result.study->variant : "");
  return cells;
}

}  // namespace

std::string record_as_csv(const Record& record) {
  auto header = split(
      "target origin op format rounding cases misrounded max_ulp_error max_ulp_distance "
      "worst_inputs worst_got worst_expected bound file file_mismatches finding");
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    header.emplace_back(name_of(static_cast<Kind>(kind)));
  }
  header.emplace_back("variant");
  auto text = csv_row(header);
  for (const auto& result : record.results) {
    text += csv_row(cells_of(result, record.request));
  }
  return text;
}

}  // namespace ulpscope::check
