#include <fmt/format.h>

#include "src/commands/bisect/record/record.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::bisect {

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  const auto target = record.request.targets.empty() ? "" : record.request.targets.back();
  if (record.verdict != "undecided") {
    const auto how = record.difference ? " " + as_sentence(record.difference->text) : "";
    suite.add(target, record.request.run, "failure",
              has_finding(record) ? Words{answer_of(record) + how} : Words{});
  }
  for (const Culprit& culprit : record.culprits) {
    suite.add(target, culprit.file, "failure", {culprit.effect.text, causes_text(culprit)});
  }
  suite.add_shortfalls({}, true, record.interrupted);
  return suite.text("bisect");
}

std::string record_as_csv(const Record& record) {
  auto text = csv_row({"file", "together_with", "causes", "flag", "given_flag", "differing",
                       "max_relative_error", "function", "function_file", "lines"});
  for (const Culprit& culprit : record.culprits) {
    for (const auto& function :
         culprit.functions.empty() ? std::vector<CulpritFunction>(1) : culprit.functions) {
      text += csv_row({culprit.file, join(culprit.together_with, " "), join(culprit.causes, " "),
                       culprit.flag, culprit.given_flag, std::to_string(culprit.effect.differing),
                       fmt::to_string(culprit.effect.max_relative_error), function.name,
                       function.file, fmt::to_string(fmt::join(function.lines, " "))});
    }
  }
  return text;
}

}  // namespace ulpscope::bisect
