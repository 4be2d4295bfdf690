#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/replay.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/witness_card.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

Statement finding_statement(const Run<Record>& run, const SharedFinding& shared) {
  const auto& [targets, result, finding] = shared;
  Statement statement{
      Tone::plain,
      fmt::format("{} on {}: {}", describe_subject(*result),
                  target_label(listed(targets, no_limit), "", run.name), finding.claim)};
  statement.text += statement.text.ends_with('.') ? "" : ".";
  if (const auto& witness = finding.witness) {
    statement.text += fmt::format(
        " {}, {}.", witness->line ? fmt::format("At line {}", *witness->line) : "For example",
        witness_in_words(*result, *witness));
    statement.card = witness_card(
        folded_card_title, *result, *witness, replay_command(*run.record, *result, *witness),
        witness->line ? fmt::format("line {}", *witness->line) : "correct");
    statement.card->sentences.clear();
  }
  return statement;
}

}  // namespace

Statement verdict_on(const CheckRuns& runs) {
  if (std::ranges::all_of(runs, [](const auto& run) { return run.record->results.empty(); })) {
    return {Tone::bad, "Nothing was tested."};
  }
  std::size_t count = 0;
  std::vector<std::string> ops;
  std::vector<std::string> targets;
  for (const auto& run : runs) {
    for (const SharedFinding& shared : grouped_findings(*run.record)) {
      ++count;
      add_once(ops, shared.first->op);
      for (const auto& target : shared.targets) {
        add_once(targets, target_label(target, "", run.name));
      }
    }
  }
  if (count == 0) {
    return are_complete(runs)
               ? Statement{Tone::good, "No findings: nothing goes beyond what is documented."}
               : no_finding_so_far();
  }
  const bool has_limit = std::ranges::any_of(
      runs, [](const auto& run) { return run.record->request.max_ulp.has_value(); });
  return {Tone::bad,
          fmt::format("{} beyond what is documented{}, in {} on {}.",
                      counted(count, "finding") + (count == 1 ? " goes" : " go"),
                      has_limit ? " or tolerated" : "", listed(ops, 3), listed(targets, 3))};
}

Statement finding_list(const CheckRuns& runs) {
  constexpr std::size_t many_targets = 8;
  std::vector<Statement> findings;
  for (const auto& run : runs) {
    for (const SharedFinding& shared : grouped_findings(*run.record)) {
      findings.push_back(finding_statement(run, shared));
    }
  }
  std::size_t most = 8;
  if (runs.size() == 1) {
    most = runs.front().record->environment.compilers.size() > many_targets ? 1 : 3;
  }
  return with_list({Tone::plain, ""}, std::move(findings), most);
}

std::string file_sentence(const Record& record) {
  std::map<std::string, std::uint64_t> not_compared;
  bool has_failure = false;
  for (const auto& result : record.results) {
    if (result.file && result.file->file_mismatches) {
      if (const auto mismatch = describe_mismatch(*result.file); !mismatch.empty()) {
        return fmt::format("On {}, {} {}.", label_of(result), describe_subject(result), mismatch);
      }
      has_failure = has_failure || result.failure;
      not_compared[result.file->file] = result.file->file_not_compared.value_or(0);
    }
  }
  if (not_compared.empty() || has_failure) {
    return "";
  }
  std::uint64_t left_out = 0;
  for (const auto& [file, count] : not_compared) {
    left_out += count;
  }
  const std::string subject = is_complete(record) ? "Every" : "In the part that ran, every";
  auto text = subject + " result matches the " +
              (not_compared.size() == 1 ? "file" : counted(not_compared.size(), "file"));
  if (left_out > 0) {
    text +=
        fmt::format(", leaving out {} where IEEE 754 prescribes none", counted(left_out, "case"));
  }
  return text + ".";
}

}  // namespace ulpscope::check
