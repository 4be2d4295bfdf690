#include <fmt/core.h>

#include "src/commands/common/result_words.h"
#include "src/commands/sweep/record/findings.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"
#include "support/text.h"

namespace ulpscope::sweep {

std::string record_as_csv(const Record& record) {
  auto text =
      csv_row(split("target origin op function format rounding cases exhaustive max_ulp_error "
                    "max_ulp_distance worst_inputs "
                    "worst_got worst_expected bound bound_verdict finding misrounded bit_sum "
                    "flushed special_value_faults max_absolute_error max_relative_error"));
  for (const auto& result : record.results) {
    const auto worst = result.worst.value_or(Witness{});
    const auto bound = result.bound.value_or(BoundVerdict{});
    std::vector<std::string> cells{result.target,
                                   result.origin,
                                   result.op,
                                   result.function.value_or(""),
                                   result.format,
                                   result.rounding,
                                   std::to_string(result.cases),
                                   result.exhaustive ? "yes" : "no",
                                   fmt::format("{}", result.max_ulp_error),
                                   fmt::format("{:.0f}", result.max_ulp_distance),
                                   join(worst.inputs, " "),
                                   worst.got,
                                   worst.expected,
                                   bound.bound,
                                   bound.verdict,
                                   findings_in(result).empty() ? "no" : "yes"};
    const auto width = cells.size() + 6;
    if (const auto& census = result.census) {
      cells.insert(cells.end(),
                   {std::to_string(census->misrounded), census->bit_sum,
                    std::to_string(census->flushed), std::to_string(census->special_value_faults),
                    fmt::format("{}", census->max_absolute_error.value),
                    fmt::format("{}", census->max_relative_error.value)});
    }
    cells.resize(width);
    text += csv_row(cells);
  }
  return text;
}

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  auto changes = record.baseline ? record.baseline->changes : std::vector<Change>{};
  for (const auto& result : record.results) {
    suite.add(result.target, describe_subject(result) + (result.exhaustive ? "" : " (search)"),
              "failure",
              record.baseline ? take_change(changes, result.target,
                                            ulpscope::describe_subject(as_check_result(result)))
                              : findings_in(result));
  }
  for (const Change& change : changes) {
    suite.add(change.target, subject_of(change), "failure", change.differences);
  }
  suite.add_shortfalls(record.skipped, !record.request.targets.empty(), record.interrupted);
  return suite.text("sweep");
}

}  // namespace ulpscope::sweep
