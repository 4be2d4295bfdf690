#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/record.h"
#include "src/commands/common/result_words.h"
#include "src/output/junit_suite.h"

namespace ulpscope::check {

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  auto changes = record.baseline ? record.baseline->changes : std::vector<Change>{};
  for (const auto& result : record.results) {
    auto messages = findings_in(result, record.request);
    if (record.baseline) {
      messages = take_change(changes, result.target, describe_subject(result));
    }
    suite.add(label_of(result),
              describe_subject(result) + (result.file ? " " + result.file->file : ""), "failure",
              messages);
  }
  for (const Change& change : changes) {
    suite.add(change.target, subject_of(change), "failure", change.differences);
  }
  suite.add_shortfalls(record.skipped, !record.request.targets.empty(), record.interrupted);
  return suite.text("check");
}

}  // namespace ulpscope::check
