#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/commands/check/record/digests.h"
#include "src/commands/check/record/sections.h"
#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::string scope_of(const Record& record) {
  std::uint64_t cases = 0;
  bool has_only_studies = true;
  for (const Result& result : record.results) {
    cases += result.cases;
    has_only_studies = has_only_studies && result.study;
  }
  auto text = fmt::format(
      "{} on {} were compared with {}",
      counted(cases, record.request.vectors.empty() && !has_only_studies ? "deliberately hard case"
                                                                         : "case"),
      counted(record.environment.compilers.size(), "target"),
      has_only_studies ? "exact sums" : record.environment.reference);
  if (record.request.vectors.empty()) {
    text += fmt::format(" (level {}, seed {})", record.request.level, record.environment.seed);
  }
  return text;
}

void add_answer(Document& document, const Run<Record>& run) {
  const auto agreement = agreement_sentence(run);
  auto sentences = conformance_sentences(run, !agreement.empty());
  sentences.insert(sentences.begin(), file_sentence(*run.record));
  sentences.insert(sentences.end(), {agreement, tensor_sentence(run), product_sentence(run),
                                     reduction_sentence(run)});
  std::erase(sentences, "");
  if (!sentences.empty()) {
    document.verdict.push_back(
        {Tone::plain, (run.name.empty() ? "" : run.name + ": ") + join(sentences, " ")});
  }
}

void add_notes(Document& document, const Run<Record>& run) {
  const Record& record = *run.record;
  if (!record.results.empty()) {
    document.scope.push_back(target_label(scope_of(record), "", run.name) + ".");
  }
  for (const auto& note : model_notes(record)) {
    document.findings.push_back({Tone::plain, run.name.empty() ? note : run.name + ": " + note});
  }
}

void add_next_steps(Document& document, const Run<Record>& run) {
  document.next_steps = advice_on_agreement(run);
  if (run.record->environment.compilers.size() > 1 && !run.record->results.empty()) {
    const auto& results = run.record->results;
    const auto exponential = std::ranges::find(results, "exp", &Result::op);
    const Result& example = exponential == results.end() ? results.front() : *exponential;
    document.next_steps.emplace_back(Statement{
        Tone::plain,
        fmt::format(
            "'ulpscope audit FILE' tests your own code. --detail={},{} shows one operation.",
            example.op, example.format),
        {},
        {},
        Shown::brief});
  }
}

void add_sections(Document& document, const CheckRuns& runs) {
  Section capabilities{"Behaviour by compute capability"};
  for (const auto& run : runs) {
    if (const auto grid = capability_grid(*run.record)) {
      auto sheet = capability_sheet(*grid, run.record);
      sheet.title = run.name;
      capabilities.blocks.emplace_back(std::move(sheet));
    }
  }
  std::vector<Section> tables{matrix_section(runs), agreement_section(runs), tensor_section(runs),
                              product_section(runs)};
  for (const auto& run : runs) {
    std::ranges::move(reduction_sections(run), std::back_inserter(tables));
  }

  // The table of capabilities sums up the others, which would fill many screens.
  const bool is_summed_up = runs.size() == 1 && !capabilities.blocks.empty();
  capabilities.is_picture = true;
  document.sections.push_back(std::move(capabilities));
  for (Section& table : tables) {
    table.is_picture = table.is_picture && !is_summed_up;
    if (is_summed_up && table.shown == Shown::open) {
      table.shown = Shown::detail;
    }
    document.sections.push_back(std::move(table));
  }
  document.sections.push_back(highlight_section(runs));
  document.sections.push_back(special_case_section(runs));
  document.sections.push_back(result_section(runs));
  if (is_summed_up && document.sections.back().shown == Shown::open) {
    document.sections.back().shown = Shown::detail;
  }
  document.sections.push_back(deviation_section(runs));
}

}  // namespace

Document document_of(const CheckRuns& runs) {
  Document document{"ulpscope check"};
  for (const auto& run : runs) {
    if (run.record->baseline) {
      std::ranges::move(changes_since(*run.record->baseline, is_complete(*run.record)),
                        std::back_inserter(document.verdict));
    }
  }
  const auto changes = document.verdict.size();
  for (const auto& run : runs) {
    add_answer(document, run);
  }
  document.verdict.push_back(verdict_on(runs));
  document.findings.push_back(finding_list(runs));
  if (runs.size() > 1) {
    add_comparisons(document, compare_runs(runs), "A hash of all results and flags decides.");
  } else {
    add_next_steps(document, runs.front());
  }
  for (const auto& run : runs) {
    add_notes(document, run);
  }
  add_sections(document, runs);
  if (runs.size() == 1 && runs.front().record->baseline) {
    leave_only_changes_in_terminal(document, changes);
  }
  add_circumstances(document, runs);
  return document;
}

Document document_of(const Record& record) { return document_of(CheckRuns{{"", &record}}); }

}  // namespace ulpscope::check
