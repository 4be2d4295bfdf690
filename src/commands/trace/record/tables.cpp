#include <fmt/format.h>

#include "src/commands/common/replay.h"
#include "src/commands/trace/record/words.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"

namespace ulpscope::trace {

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  const auto program = shell_words(record.request.command);
  if (record.verdict == "repeats" || record.verdict == "differs") {
    suite.add(program, "every launch repeats", "failure",
              record.verdict == "differs" ? Words{answer_of(record)} : Words{});
  }
  for (const Culprit& culprit : record.culprits) {
    suite.add(program, short_name(culprit.at.kernel), "failure", {culprit_text(culprit)});
  }
  if (record.request.nan && record.launches > 0) {
    Words found;
    if (record.first_nan) {
      found.push_back(non_finite_text(*record.first_nan, "a NaN"));
    }
    if (record.first_infinity) {
      found.push_back(non_finite_text(*record.first_infinity, "an infinity"));
    }
    suite.add(program, "no NaN or infinity", "failure", found);
  }
  suite.add_shortfalls({}, true, record.interrupted);
  return suite.text("trace");
}

std::string record_as_csv(const Record& record) {
  auto text = csv_row({"kernel", "launches", "varies_at_launch", "differing_bytes", "atomics"});
  for (const auto& [kernel, launches] : record.kernels) {
    const auto culprit = std::ranges::find(record.culprits, kernel,
                                           [](const Culprit& one) { return one.at.kernel; });
    if (culprit == record.culprits.end()) {
      text += csv_row({kernel, std::to_string(launches), "", "", ""});
    } else {
      text += csv_row({kernel, std::to_string(launches), std::to_string(culprit->at.launch),
                       std::to_string(culprit->differing_bytes), culprit->atomics});
    }
  }
  return text;
}

}  // namespace ulpscope::trace
