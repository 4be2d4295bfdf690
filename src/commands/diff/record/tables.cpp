#include <fmt/format.h>

#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/words.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"

namespace ulpscope::diff {

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  const auto class_of = [&](const std::optional<std::string>& file) {
    return printable(file.value_or(record.request.b));
  };
  for (const auto& result : record.results) {
    std::vector<std::string> messages;
    if (!result.passed) {
      messages.push_back(result.failing > 0 ? failure_text(result) : "some fields are unreadable");
      if (concern_of(result) > 0) {
        messages.push_back(assessment_of(result).text);
      }
      for (const auto& hint : result.hints) {
        messages.push_back("Hint: " + printable(hint.text));
      }
    }
    suite.add(class_of(result.file), printable(result.name), "failure", messages);
  }
  for (const auto& problem : record.problems) {
    suite.add(class_of(problem.file), printable(problem.name.empty() ? problem.kind : problem.name),
              problem.is_shortfall() ? "error" : "failure", {printable(problem.message)});
  }
  suite.add_shortfalls({}, true, record.interrupted);
  return suite.text("diff");
}

std::string record_as_csv(const Record& record) {
  const std::vector<std::string> kinds{"class-change", "flushed-result", "signed-zero",
                                       "nan-payload"};
  std::vector<std::string> header{"file",
                                  "name",
                                  "passed",
                                  "problem",
                                  "format",
                                  "shape",
                                  "elements",
                                  "identical",
                                  "differing",
                                  "failing",
                                  "max_ulp_distance",
                                  "max_absolute_error",
                                  "max_relative_error",
                                  "scale",
                                  "max_scaled_error",
                                  "worst_index",
                                  "hints"};
  header.insert(header.end(), kinds.begin(), kinds.end());
  header.emplace_back("assessment");
  std::string text = csv_row(header);
  for (const auto& result : record.results) {
    std::vector<std::string> row{printable(result.file.value_or("")),
                                 printable(result.name),
                                 result.passed ? "yes" : "no",
                                 "",
                                 result.format,
                                 shape_text(result.shape)};
    for (const auto count : {result.elements, result.identical, result.differing, result.failing}) {
      row.push_back(std::to_string(count));
    }
    for (const double measure :
         {result.max_ulp_distance, result.max_absolute_error, result.max_relative_error,
          result.scale, result.max_scaled_error}) {
      row.push_back(fmt::to_string(measure));
    }
    row.push_back(result.worst ? fmt::to_string(fmt::join(result.worst->index, " ")) : "");
    row.emplace_back();
    for (const auto& hint : result.hints) {
      row.back() += (row.back().empty() ? "" : " ") + hint.kind;
    }
    for (const auto& kind : kinds) {
      row.push_back(std::to_string(count_of(result, kind)));
    }
    row.push_back(printable(result.assessment.value_or("")));
    text += csv_row(row);
  }
  for (const auto& problem : record.problems) {
    std::vector<std::string> row{printable(problem.file.value_or("")), printable(problem.name),
                                 "no", printable(problem.message)};
    row.resize(header.size());
    text += csv_row(row);
  }
  return text;
}

}  // namespace ulpscope::diff
