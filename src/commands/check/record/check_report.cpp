#include "src/commands/check/record/check_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "src/commands/check/record/behaviour_matrix.h"
#include "src/commands/check/record/highlights.h"
#include "src/commands/check/record/model_report.h"
#include "src/commands/check/record/result_table.h"
#include "src/commands/check/record/study_report.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/skipped_lines.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::size_t everything = std::numeric_limits<std::size_t>::max();

/// `after` has what follows each item, if anything does.
std::string first_of(const std::vector<std::string>& items, std::size_t most,
                     const std::vector<std::string>& after = {}) {
  std::string text;
  for (std::size_t index = 0; index < std::min(most, items.size()); ++index) {
    text += wrapped(items[index], "  ", "      ") + (after.empty() ? "" : after[index]);
  }
  return items.size() > most
             ? text + fmt::format("  ... and {} more; --detail shows them\n", items.size() - most)
             : text;
}

std::string baseline_report(const BaselineComparison& baseline, bool detail) {
  std::vector<std::string> changes;
  for (const Change& change : baseline.changes) {
    changes.push_back(fmt::format("{} {}: {}", change.target, describe_subject(change),
                                  join(change.differences, "; ")));
  }
  auto text = fmt::format("{} of {} changed since {}.\n", with_commas(changes.size()),
                          counted(baseline.compared, "result"), baseline.file) +
              first_of(changes, detail ? everything : 20);
  if (baseline.not_in_baseline > 0) {
    text += fmt::format("Not in the baseline, so not compared: {}.\n",
                        counted(baseline.not_in_baseline, "result"));
  }
  if (!baseline.environment_changes.empty()) {
    text += "Different since then:\n" + first_of(baseline.environment_changes, everything);
  }
  return text;
}

std::string file_verdict(const Record& record) {
  std::map<std::string, std::uint64_t> not_compared;
  for (const auto& result : record.results) {
    if (result.file && result.file->file_mismatches) {
      if (*result.file->file_mismatches > 0 || result.failure) {
        return "";
      }
      not_compared[result.file->file] = result.file->file_not_compared.value_or(0);
    }
  }
  if (not_compared.empty()) {
    return "";
  }
  std::uint64_t left_out = 0;
  for (const auto& [file, count] : not_compared) {
    left_out += count;
  }
  return wrapped(
      fmt::format("Every result matches the {}{}.",
                  not_compared.size() == 1 ? "file" : counted(not_compared.size(), "file"),
                  left_out == 0 ? ""
                                : fmt::format(", leaving out {} where IEEE 754 prescribes none",
                                              counted(left_out, "case"))));
}

std::string verdict(const Record& record, bool detail) {
  std::vector<std::string> findings;
  std::vector<std::string> replays;
  for (const auto& [targets, result, finding] : grouped_findings(record)) {
    findings.push_back(fmt::format("{}: {}: {}", join(targets, ", "), describe_subject(*result),
                                   finding.sentence()));
    replays.push_back(
        finding.witness ? replay_line(replay_command(record, *result, *finding.witness), 6) : "");
  }
  if (findings.empty()) {
    return "No findings: nothing seen goes beyond what each platform and mode documents.\n";
  }
  return counted(findings.size(), "finding") + ":\n" +
         first_of(findings, detail ? everything : 3, replays);
}

/// The part of `record` that has a study, or that has none.
Record part_of(Record record, bool with_study) {
  std::erase_if(record.results,
                [&](const Result& result) { return result.study.has_value() != with_study; });
  std::erase_if(record.environment.compilers, [&](const Compiler& compiler) {
    return std::ranges::count(record.results, compiler.target, &Result::target) == 0;
  });
  return record;
}

std::string single_operations(const Record& record, bool detail) {
  auto text = behaviour_matrix(record) + "\n";
  constexpr std::size_t fits_on_screen = 30;
  if (detail || record.results.size() <= fits_on_screen) {
    text += result_table(record) + (detail ? deviation_list(record) : "") + "\n";
  }
  return record.agreement.empty() ? text : text + agreement_table(record, detail) + "\n";
}

std::string overview(const Record& record, bool detail) {
  std::uint64_t cases = 0;
  for (const auto& result : record.results) {
    cases += result.cases;
  }
  const auto single = part_of(record, false);
  const auto targets = record.environment.compilers.size();
  auto text = fmt::format(
      "ulpscope check: {} on {} against {}{}\n\n", counted(cases, "case"),
      counted(targets, "target"),
      single.results.empty() ? "exact sums" : record.environment.reference,
      record.request.vectors.empty()
          ? fmt::format(" (level {}, seed {})", record.request.level, record.environment.seed)
          : "");
  const auto grid = capability_grid(record);
  if (grid) {
    text += capability_table(*grid) + "\n";
  }
  const bool is_all_in_grid = grid && !detail;
  if (!single.results.empty() && !is_all_in_grid) {
    text += single_operations(single, detail);
  }
  if (single.results.size() < record.results.size() && !is_all_in_grid) {
    text += study_report(record, detail) + (detail ? deviation_list(part_of(record, true)) : "");
  }
  text += model_notes(record) + file_verdict(record) + verdict(record, detail);
  if (const auto notable = detail ? "" : highlights(single, targets > 12 ? 5 : 8);
      !notable.empty()) {
    text += "Documented, and worth knowing (--detail shows all):\n" + notable;
  }
  return text;
}

}  // namespace

std::string record_as_text(const Record& record, bool detail) {
  auto text = record.baseline          ? baseline_report(*record.baseline, detail)
              : record.results.empty() ? ""
                                       : overview(record, detail);
  if (record.interrupted) {
    text += "Interrupted: this covers only the cases that had run.\n";
  }
  return text + skipped_lines(record.skipped);
}

}  // namespace ulpscope
