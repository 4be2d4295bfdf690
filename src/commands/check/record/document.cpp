#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/commands/check/record/digests.h"
#include "src/commands/check/record/sections.h"
#include "src/output/label.h"

namespace ulpscope::check {
namespace {

std::string scope_of(const Record& record) {
  std::uint64_t cases = 0;
  bool has_only_studies = true;
  for (const Result& result : record.results) {
    cases += result.cases;
    has_only_studies = has_only_studies && result.study;
  }
  auto text = fmt::format("{} on {} against {}", counted(cases, "case"),
                          counted(record.environment.compilers.size(), "target"),
                          has_only_studies ? "exact sums" : record.environment.reference);
  if (record.request.vectors.empty()) {
    text += fmt::format(" (level {}, seed {})", record.request.level, record.environment.seed);
  }
  return text;
}

void add_notes(Document& document, const Run<Record>& run) {
  const Record& record = *run.record;
  if (!record.results.empty()) {
    document.scope.push_back(target_label(scope_of(record), "", run.name));
  }
  if (const auto sentence = agreement_sentence(run); !sentence.empty()) {
    document.findings.push_back({Tone::plain, sentence, {}, {}, Shown::page_only});
  }
  auto notes = model_notes(record);
  notes.push_back(file_sentence(record));
  std::erase(notes, "");
  for (const auto& note : notes) {
    document.findings.push_back({Tone::plain, run.name.empty() ? note : run.name + ": " + note});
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
  tables.push_back(result_section(runs));

  // The table of capabilities sums up the others, which would fill many screens.
  const bool is_summed_up = runs.size() == 1 && !capabilities.blocks.empty();
  document.sections.push_back(std::move(capabilities));
  for (Section& table : tables) {
    if (is_summed_up && table.shown == Shown::open) {
      table.shown = Shown::detail;
    }
    document.sections.push_back(std::move(table));
  }
  document.sections.push_back(deviation_section(runs));
  document.sections.push_back(highlight_section(runs));
}

/// Against a baseline, findings that were already there do not decide the status.
void leave_only_changes_in_terminal(Document& document) {
  for (auto& line : std::exchange(document.scope, {})) {
    document.findings.push_back({Tone::quiet, as_sentence(std::move(line))});
  }
  document.verdict.back().shown = Shown::page_only;
  for (Statement& finding : document.findings) {
    finding.shown = Shown::page_only;
  }
  Section all{"", {document.sections.begin(), document.sections.end()}, Shown::page_only};
  document.sections = {std::move(all)};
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
  document.verdict.push_back(verdict_on(runs));
  if (runs.size() > 1) {
    add_comparisons(document, compare_runs(runs), "A hash of all results and flags decides.");
  }
  for (const auto& run : runs) {
    add_notes(document, run);
  }
  add_sections(document, runs);
  if (runs.size() == 1 && runs.front().record->baseline) {
    leave_only_changes_in_terminal(document);
  }
  add_circumstances(document, runs);
  return document;
}

Document document_of(const Record& record) { return document_of(CheckRuns{{"", &record}}); }

}  // namespace ulpscope::check
