#include "src/record/junit.h"

#include <algorithm>
#include <tuple>

#include "src/record/findings.h"
#include "src/record/junit_suite.h"

namespace ulpscope {

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  auto changes = record.baseline ? record.baseline->changes : std::vector<Change>{};
  for (const auto& result : record.results) {
    auto messages = findings_in(result, record.request);
    if (record.baseline) {
      const auto change = std::ranges::find_if(changes, [&](const Change& one) {
        return std::tie(one.target, one.op, one.format, one.rounding) ==
               std::tie(result.target, result.op, result.format, result.rounding);
      });
      messages = change == changes.end() ? std::vector<std::string>{} : change->differences;
      changes.erase(change, change == changes.end() ? change : change + 1);
    }
    suite.add(result.target + (result.origin == "modelled" ? " (modelled)" : ""),
              describe_subject(result.op, result.format, result.rounding) +
                  (result.file ? " " + result.file->file : ""),
              "failure", messages);
  }
  for (const auto& [target, op, format, rounding, differences] : changes) {
    suite.add(target, describe_subject(op, format, rounding), "failure", differences);
  }
  suite.add_shortfalls(record.skipped, !record.request.targets.empty(), record.interrupted);
  return suite.text("check");
}

}  // namespace ulpscope
