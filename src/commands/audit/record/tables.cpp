#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "src/commands/audit/record/words.h"
#include "src/output/csv_row.h"
#include "src/output/junit_suite.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

template <class Number>
std::string cell(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::vector<std::string> findings_about(const Record& record, const FunctionReport& function,
                                        const AuditedTarget& target) {
  std::vector<std::string> findings;
  if (target.failure) {
    findings.push_back(target.target + ": " + *target.failure);
  }
  for (const auto& witness :
       function.routine ? std::span<const AuditWitness>{} : record.witnesses) {
    const auto& results = witness.results;
    const auto own = std::ranges::find(results, target.target, &TargetResult::target);
    const auto shown = [](const TargetResult& one) {
      return one.got.value_or(one.failure.value_or(""));
    };
    const auto blames = [&](const CauseExplanation& one) {
      return std::ranges::count(one.targets, target.target) != 0;
    };
    // Where the specification alone makes it a finding, a difference is within the tolerance.
    const bool is_difference =
        std::ranges::none_of(results,
                             [](const TargetResult& one) { return one.beyond_spec.has_value(); }) ||
        target.beyond_tolerance + target.crashes + target.timeouts != 0;
    if (witness.function == function.name && witness.is_finding && is_difference &&
        own != results.end() && !target.failure &&
        (shown(*own) != shown(results.front()) ||
         (own != results.begin() && std::ranges::any_of(witness.explanations, blames)))) {
      findings.push_back(fmt::format("{}: at {}, {} gives {} and {} gives {}",
                                     join(witness.causes, ", "), inputs_text(function, witness),
                                     target.target, shown(*own), results.front().target,
                                     shown(results.front())));
    }
  }
  // Such as after Ctrl-C, or for a cause whose witness is another target's.
  if (findings.empty() && target.beyond_tolerance != 0) {
    findings.push_back(fmt::format("{} differs from {} on {} inputs", target.target,
                                   function.targets.front().target,
                                   with_commas(target.beyond_tolerance)));
  }
  if (target.spec && target.is_beyond_spec()) {
    findings.push_back(fmt::format("{} is too far from the specification on {} of {}",
                                   target.target, with_commas(target.spec->beyond_tolerance),
                                   counted(target.spec->cases, "input")));
  }
  return findings;
}

std::vector<std::string> findings_of_routine(const FunctionReport& function) {
  std::vector<std::string> findings;
  for (const auto& finding :
       function.routine ? function.routine->findings : std::vector<RoutineFinding>{}) {
    findings.push_back(finding.kind + ": " + finding.text);
  }
  return findings;
}

std::string row_of(const FunctionReport& function, const StudiedBuild& build) {
  const auto& [one, group, within_tolerance, quality, is_fastest] = build;
  const auto count = [](std::uint64_t number) { return std::to_string(number); };
  return csv_row({function.file, function.name, one.target, one.origin, count(one.cases),
                  count(one.differing), count(one.beyond_tolerance), count(one.class_changes),
                  fmt::format("{:.0f}", one.max_ulp_distance), count(one.ordinary_cases),
                  count(one.ordinary_beyond_tolerance), cell(group), cell(quality.mean_ulp_error),
                  cell(quality.max_ulp_error), cell(quality.nanoseconds),
                  one.failure.value_or("")});
}

}  // namespace

std::vector<std::string> findings_in(const Record& record, const FunctionReport& function) {
  std::vector<std::string> findings;
  for (const auto& target : function.targets) {
    std::ranges::move(findings_about(record, function, target), std::back_inserter(findings));
  }
  std::ranges::move(findings_of_routine(function), std::back_inserter(findings));
  return findings;
}

std::string record_as_junit(const Record& record) {
  JunitSuite suite;
  for (const auto& function : record.functions) {
    if (function.refused) {
      suite.add(function.file, function.name, "skipped", {*function.refused});
    }
    if (function.routine) {
      const auto findings = findings_of_routine(function);
      const bool is_open = findings.empty() && function.verdict == "undecided";
      suite.add(function.file, function.name, is_open ? "error" : "failure",
                is_open ? std::vector{function.routine->summary} : findings);
    }
    for (const auto& target : function.targets) {
      suite.add(target.target, function.name, "failure", findings_about(record, function, target));
    }
    for (const auto& build :
         function.study ? function.study->builds : std::vector<StudiedBuild>{}) {
      const auto& failure = build.comparison.failure;
      suite.add(build.comparison.target, function.name, "skipped",
                failure ? std::vector{*failure} : std::vector<std::string>{});
    }
  }
  suite.add_shortfalls(record.skipped, !record.request.targets.empty() || record.request.config,
                       record.interrupted);
  return suite.text("audit");
}

std::string record_as_csv(const Record& record) {
  auto text = csv_row(split(
      "file function target origin cases differing beyond_tolerance class_changes max_ulp_distance "
      "ordinary_cases ordinary_beyond_tolerance group mean_ulp_error max_ulp_error nanoseconds "
      "failure"));
  for (const auto& function : record.functions) {
    for (const auto& target : function.targets) {
      text += row_of(function, {target, {}, false, {}});
    }
    for (const auto& build :
         function.study ? function.study->builds : std::vector<StudiedBuild>{}) {
      text += row_of(function, build);
    }
  }
  return text;
}

std::vector<std::string> reasons_against_a_pass(const FunctionReport& function) {
  std::vector<std::string> reasons;
  for (const auto& [kind, text, place] : function.left_out.value_or(std::vector<AuditNote>{})) {
    if (kind == "unreached" || kind == "not-followed" || kind == "not-compared") {
      reasons.push_back(text);
    }
  }
  return reasons;
}

bool has_finding(const Record& record) {
  return std::ranges::any_of(record.functions, [&](const FunctionReport& function) {
    return !findings_in(record, function).empty();
  });
}

}  // namespace ulpscope::audit
