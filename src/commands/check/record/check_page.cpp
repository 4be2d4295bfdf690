#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/check_sections.h"
#include "src/commands/check/record/highlights.h"
#include "src/commands/check/record/model_report.h"
#include "src/commands/check/record/result_table.h"
#include "src/commands/common/between_runs.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::vector<Statement> findings_of(const CheckRuns& runs) {
  std::vector<Statement> findings;
  for (const auto& [run, record] : runs) {
    for (const auto& [targets, result, finding] : grouped_findings(*record)) {
      auto& statement = findings.emplace_back(Statement{
          Tone::bad,
          as_sentence(fmt::format("On {}, in {}: {}", target_label(listed(targets), "", run),
                                  describe_subject(*result), finding.claim))});
      if (const auto& witness = finding.witness) {
        statement.card =
            witness_card(witness_in_decimal(*result, *witness), *result, *witness,
                         replay_command(*record, *result, *witness),
                         witness->line ? fmt::format("line {}", *witness->line) : "correct");
        statement.card->sentences.clear();
      }
    }
  }
  return findings;
}

Statement verdict_on(const CheckRuns& runs, std::size_t findings) {
  std::uint64_t cases = 0;
  std::size_t targets = 0;
  for (const auto& run : runs) {
    targets += run.record->environment.compilers.size();
    for (const Result& result : run.record->results) {
      cases += result.cases;
    }
  }
  const auto scope = fmt::format("{} on {}", counted(cases, "case"), counted(targets, "target"));
  return cases == 0 && findings == 0 ? Statement{Tone::bad, "Nothing was tested."}
         : findings == 0
             ? Statement{Tone::good,
                         fmt::format(
                             "In {}, nothing goes beyond what each platform and mode documents.",
                             scope)}
             : Statement{Tone::bad,
                         fmt::format("In {}, {} beyond what is documented or tolerated.", scope,
                                     findings == 1 ? "1 finding goes"
                                                   : with_commas(findings) + " findings go")};
}

Section notable_section(const CheckRuns& runs) {
  Section section{"Documented, and worth knowing"};
  std::vector<std::string> shown;
  for (const auto& run : runs) {
    for (const auto& [result, variant] : notable_sightings(*run.record, 10)) {
      if (std::ranges::count(shown, variant->name) == 0) {
        shown.push_back(variant->name);
        auto card = variant_card(*run.record, *result, *variant);
        card.title = card.sentences.front();
        card.sentences.erase(card.sentences.begin());
        section.blocks.emplace_back(Statement{
            Tone::notable,
            fmt::format("On {}, {}.", target_label(result->target, result->origin, run.name),
                        find_cause(variant->name)->description),
            card});
      }
    }
  }
  return section;
}

Section result_section(const CheckRuns& runs) {
  Sheet sheet{
      "",
      "<<>>><",
      {"Target", "Operation", "Cases", "Misrounded", "Max ULP", "Deviations (! not documented)"}};
  for (const auto& [run, record] : runs) {
    for (const Result& result : record->results) {
      sheet.rows.push_back(
          {target_label(result.target, result.origin, run), describe_subject(result),
           (result.exhaustive ? "all " : "") + with_commas(result.cases),
           describe_share(result.misrounded, result.cases), describe_ulps(result.max_ulp_error),
           Cell(notes_on(result),
                findings_in(result, record->request).empty() ? Tone::plain : Tone::bad)});
    }
  }
  sheet.note = "Max ULP is the largest error seen. Only a row that says \"all\" tried every input.";
  return sheet.rows.empty()
             ? Section{}
             : Section{fmt::format("Every result ({})", with_commas(sheet.rows.size())),
                       {sheet},
                       sheet.rows.size() <= 30 ? Section::Shown::open : Section::Shown::on_request};
}

}  // namespace

void add_baseline(Document& document, const BaselineComparison& baseline) {
  document.findings.push_back(
      {baseline.changes.empty() ? Tone::good : Tone::bad,
       fmt::format("{} of {} changed since {}.", with_commas(baseline.changes.size()),
                   counted(baseline.compared, "result"), baseline.file)});
  for (const auto& change : baseline.environment_changes) {
    document.findings.push_back({Tone::plain, as_sentence("Different since then: " + change)});
  }
  Sheet sheet{"", "<<<", {"Target", "Operation", "What changed"}};
  for (const Change& change : baseline.changes) {
    sheet.rows.push_back({change.target, describe_subject(change), join(change.differences, "; ")});
  }
  if (!sheet.rows.empty()) {
    document.sections.push_back({"Changes since the baseline", {sheet}});
  }
}

Document document_of(const CheckRuns& runs) {
  Document document{"ulpscope check"};
  auto findings = findings_of(runs);
  for (const auto& run : runs) {
    if (run.record->baseline) {
      add_baseline(document, *run.record->baseline);
    }
  }
  document.findings.push_back(verdict_on(runs, findings.size()));
  if (runs.size() > 1) {
    add_comparisons(document, compare_runs(runs), "A hash of all results and flags decides.");
  }
  add_findings(document, std::move(findings));
  for (const auto& run : runs) {
    for (const auto& text : {agreement_sentence(run), join(split(model_notes(*run.record)), " ")}) {
      if (!text.empty()) {
        document.findings.push_back({Tone::plain, text});
      }
    }
  }
  for (const auto make : {capability_section, matrix_section, notable_section, agreement_section,
                          tensor_section, product_section, reduction_section, result_section}) {
    if (auto section = make(runs); !section.blocks.empty()) {
      document.sections.push_back(std::move(section));
    }
  }
  add_circumstances(document, runs);
  return document;
}

}  // namespace ulpscope
