#include "src/audit/record/audit_sentences.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/audit/record/audit_words.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {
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
  return join(extent, "; ");
}

std::string cause_sentence(const CauseExplanation& cause) {
  auto text = fmt::format("{}{} on {}: {}", cause.kind, cause.call ? " in " + *cause.call : "",
                          join(cause.targets, ", "), cause.description);
  if (cause.kind != "unexplained") {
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
  if (!cause.shown_by.empty()) {
    const bool is_replayed = cause.shown_by.front() == "replay";
    evidence.push_back(
        fmt::format("Shown by {}{}{}.", is_replayed ? "replay" : "",
                    is_replayed && cause.switched_off_by ? ", and by " : "",
                    cause.switched_off_by ? "a switch: " + *cause.switched_off_by : ""));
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
    const auto what = cause.kind == "math-library"
                          ? "the math libraries differ in " + cause.call.value_or("a call") + line +
                                ", which no flag mends"
                          : cause.kind + line;
    add_once(left, what);
  }
  return join(left, "; ");
}

std::string verdict_text(const AuditRecord& record, const FunctionReport& function) {
  if (function.refused) {
    return "refused: " + *function.refused;
  }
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
  return !findings_in(record, function).empty()
             ? (differs || has_pair ? "the targets differ" : "nothing was compared") +
                   (causes.empty() ? "" : ": " + join(causes, ", "))
         : differs ? fmt::format("every difference is within {} ULP", function.max_ulp.value_or(0))
         : function.targets.size() < 2 || function.targets[1].cases == 0 ? "nothing was compared"
         : function.searched                                             ? "no difference was found"
                                                                         : "the targets agree";
}

}  // namespace ulpscope
