#include "src/commands/audit/record/verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

bool has_note(const FunctionReport& function, std::string_view kind) {
  return std::ranges::count(function.notes, kind, &AuditNote::kind) != 0;
}

/// How the targets compare with each other, where `has_finding` says whether that is a finding.
std::string agreement_text(const Record& record, const FunctionReport& function, bool has_finding) {
  Strings causes;
  for (const auto& witness : record.witnesses) {
    for (const auto& cause :
         witness.function == function.name && witness.is_finding ? witness.causes : Strings{}) {
      add_once(causes, cause);
    }
  }
  bool differs = false;
  for (const auto& target : function.targets) {
    differs = differs || target.differing != 0;
    if (target.failure) {
      causes.push_back(target.target + " failed");
    }
  }
  const bool has_pair = std::ranges::count_if(function.targets, [](const AuditedTarget& one) {
                          return one.cases != 0 || !one.failure;
                        }) > 1;
  if (has_finding) {
    return (differs || has_pair ? "the targets differ" : "nothing was compared") +
           (causes.empty() ? "" : ": " + join(causes, ", "));
  }
  if (function.targets.size() < 2 || function.targets[1].cases == 0) {
    return "nothing was compared";
  }
  std::string text = function.searched ? "no difference was found" : "the targets agree";
  if (differs) {
    text = fmt::format("every difference is within {} ULP", function.max_ulp.value_or(0));
  }
  if (has_note(function, "undecided")) {
    return "not every input gave a result in time; on the others, " + text;
  }
  return has_note(function, "unfinished") ? text + ", but on some inputs the function crashes"
                                          : text;
}

std::string outcome_text(const Record& record, const FunctionReport& function) {
  if (function.refused) {
    return "refused: " + *function.refused;
  }
  Strings beyond;
  bool is_held_to_spec = false;
  for (const auto& target : function.targets) {
    is_held_to_spec = is_held_to_spec || (target.spec && target.spec->cases != 0);
    if (target.is_beyond_spec()) {
      beyond.push_back(target.target);
    }
  }
  const auto agreement =
      agreement_text(record, function, findings_in(record, function).size() > beyond.size());
  const double limit = function.max_ulp.value_or(0);
  if (!beyond.empty()) {
    return fmt::format("the results are too far from --spec on {}; between the targets, {}",
                       join(beyond, ", "), agreement);
  }
  return is_held_to_spec
             ? fmt::format("{}, and every result is within {} ULP of --spec", agreement, limit)
             : agreement;
}

}  // namespace

std::string left_out_text(const FunctionReport& function) {
  Strings sentences;
  for (const auto& note : function.left_out.value_or(std::vector<AuditNote>{})) {
    sentences.push_back(note.text);
  }
  return join(sentences, " ");
}

std::string verdict_text(const Record& record, const FunctionReport& function) {
  auto text = function.routine ? function.routine->summary : outcome_text(record, function);
  if (findings_in(record, function).empty() && !reasons_against_a_pass(function).empty() &&
      function.verdict != "undecided") {
    text = "there is no verdict. In the part that was compared, " + text;
  }
  if (const auto more = left_out_text(function); !more.empty()) {
    text += ". " + more.substr(0, more.size() - 1);
  }
  return text;
}

}  // namespace ulpscope::audit
