#include "src/commands/audit/record/audit_sentences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/audit/record/audit_words.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

std::string range_text(const std::string& range) {
  const auto ends = split(range, ":");
  return ends.size() == 2 && ends[0] == ends[1] ? " = " + ends[0] : " in " + range;
}

}  // namespace

std::string function_heading(const FunctionReport& function) {
  Strings inputs;
  for (const auto& [name, format, direction, length, range] : function.parameters) {
    if (direction != "out") {
      inputs.push_back(name + (length ? "[" + *length + "]" : "") +
                       (range && function.searched ? range_text(*range) : ""));
    }
  }
  return fmt::format("{}{}, over {}", function.name,
                     function.file.empty() ? "" : " in " + function.file,
                     inputs.empty() ? "no inputs" : join(inputs, ", "));
}

std::string extent_text(const AuditedTarget& one) {
  Strings extent;
  if (one.max_ulp_distance != 0) {
    extent.push_back(error_text(one.max_ulp_distance) + " ULP");
  }
  if (one.integer_changes) {
    extent.emplace_back("an integer or a truth value");
  }
  if (one.class_changes != 0) {
    extent.emplace_back("NaN or infinity");
  }
  if (one.differing != 0 && extent.empty()) {
    extent.emplace_back("a zero's sign");
  }
  for (const auto& [count, what] : {std::pair(one.crashes, " crashed"),
                                    {one.timeouts, " given up"},
                                    {one.uncertain.value_or(0), " uncertain"}}) {
    if (count != 0) {
      extent.push_back(with_commas(count) + what);
    }
  }
  if (one.spec && one.spec->cases != 0) {
    const double error = one.spec->max_ulp_error;
    extent.push_back(std::isinf(error) ? "of another class than --spec"
                                       : error_text(error) + " ULP from --spec");
  }
  return join(extent, "; ");
}

std::string cause_sentence(const CauseExplanation& cause) {
  auto text = fmt::format("{}{} on {}: {}", cause.kind, cause.call ? " in " + *cause.call : "",
                          join(cause.targets, ", "), cause.description);
  if (cause.kind != "unexplained" && !cause.clause.empty()) {
    text += cause.standard == "undefined"
                ? ", which the language leaves undefined"
                : fmt::format(" (IEEE 754 {} {} it)", cause.clause,
                              cause.standard == "permitted" ? "permits" : "forbids");
  }
  return text;
}

std::string evidence_text(const FunctionReport& function, const CauseExplanation& cause) {
  Strings evidence;
  if (cause.flag) {
    evidence.push_back("Flag: " + *cause.flag +
                       (cause.given_flag && !cause.flag->starts_with(*cause.given_flag)
                            ? ", through " + *cause.given_flag
                            : "") +
                       ".");
  }
  Strings ways;
  for (const auto& way : cause.shown_by) {
    if (way == "switch") {
      ways.push_back("a switch: " + cause.switched_off_by.value_or(""));
    } else {
      ways.push_back(way == "preprocessor" ? "the preprocessor" : way);
    }
  }
  if (!ways.empty()) {
    evidence.push_back("Shown by " + join(ways, ", and by ") + ".");
  } else if (cause.switched_off_by) {
    evidence.push_back("The result changes if you " + *cause.switched_off_by +
                       ", but nothing shows which effect of that flag acted.");
  }
  if (cause.ordinary_share) {
    const char* const extent = function.max_ulp ? " beyond the tolerance" : "";
    evidence.push_back(*cause.ordinary_share == 0
                           ? fmt::format("Seen in no ordinary input{}.", extent)
                           : fmt::format("Affects about {:.2g}% of ordinary inputs{}.",
                                         std::min(100 * *cause.ordinary_share, 99.0), extent));
  }
  return join(evidence, " ");
}

std::string remaining_text(const AuditFix& fix) {
  Strings left;
  for (const auto& cause : fix.remaining) {
    const auto line = cause.place ? fmt::format(" (line {})", cause.place->line) : "";
    const auto what = cause.kind == "math-library" && !cause.routines
                          ? "the math libraries differ in " + cause.call.value_or("a call") + line +
                                ", which no flag mends"
                          : cause.kind + line;
    add_once(left, what);
  }
  return join(left, "; ");
}

namespace {

bool has_note(const FunctionReport& function, std::string_view kind) {
  return std::ranges::count(function.notes, kind, &AuditNote::kind) != 0;
}

/// How the targets compare with each other, where `has_finding` says whether that is a finding.
std::string agreement_text(const AuditRecord& record, const FunctionReport& function,
                           bool has_finding) {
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

std::string outcome_text(const AuditRecord& record, const FunctionReport& function) {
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

std::string verdict_text(const AuditRecord& record, const FunctionReport& function) {
  auto text = outcome_text(record, function);
  if (findings_in(record, function).empty() && !reasons_against_a_pass(function).empty()) {
    text = "there is no verdict. In the part that was compared, " + text;
  }
  if (const auto more = left_out_text(function); !more.empty()) {
    text += ". " + more.substr(0, more.size() - 1);
  }
  return text;
}

}  // namespace ulpscope::audit
