#include "src/commands/atlas/record.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/findings.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/result_words.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"
#include "support/text.h"

namespace ulpscope::atlas {

std::string mode_of(const AtlasResult& result) {
  const auto colon = result.target.find(':');
  return colon == std::string::npos ? "default" : result.target.substr(colon + 1);
}

std::string describe_subject(const AtlasResult& result) {
  return subject_of(Change{"", result.op, result.format, result.rounding, {}, result.variant});
}

std::optional<std::string> variant_of(const AtlasResult& result) {
  if (result.part == atlas_part::sweeps) {
    return "at all inputs";
  }
  if (result.part == atlas_part::divisions) {
    return "at all pairs from 1 to 2";
  }
  return result.part == atlas_part::searches ? "at the worst input" : result.variant;
}

std::string describe_trial(const AtlasResult& result) {
  return subject_of(Change{"", result.op, result.format, result.rounding, {}, variant_of(result)});
}

bool has_finding(const Record& record) {
  return record.baseline ? !record.baseline->changes.empty()
                         : std::ranges::any_of(record.results, [](const AtlasResult& result) {
                             return result.findings.has_value();
                           });
}

std::string record_as_csv(const Record& record) {
  auto text = csv_row(
      split("part target origin op format rounding variant cases exhaustive misrounded "
            "max_ulp_error max_ulp_distance worst_inputs bound bound_verdict kinds finding"));
  for (const AtlasResult& result : record.results) {
    text += csv_row(
        {result.part, result.target, result.origin, result.op, result.format, result.rounding,
         result.variant.value_or(""), std::to_string(result.cases),
         result.exhaustive ? "yes" : "no",
         result.part == atlas_part::searches ? "" : std::to_string(result.misrounded),
         fmt::format("{}", result.max_ulp_error), fmt::format("{:.0f}", result.max_ulp_distance),
         join(result.worst.value_or(Witness{}).inputs, " "), result.bound.value_or(""),
         result.verdict.value_or(""), join(result.kinds, " "), result.findings ? "yes" : "no"});
  }
  return text;
}

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  for (const AtlasResult& result : record.results) {
    auto messages = sentences_of(result.findings.value_or(std::vector<Finding>{}));
    if (record.baseline) {
      const auto& changes = record.baseline->changes;
      const auto change = std::ranges::find_if(changes, [&](const Change& one) {
        return one.target == result.target && subject_of(one) == describe_trial(result);
      });
      messages = change == changes.end() ? std::vector<std::string>{} : change->differences;
    }
    suite.add(label_of(result), describe_trial(result), "failure", messages);
  }
  suite.add_shortfalls(record.skipped, !record.baseline, record.interrupted);
  return suite.text(Record::command);
}

}  // namespace ulpscope::atlas
