#include <fmt/core.h>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/replay.h"
#include "src/commands/check/record/sections.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::string notes_on(const Result& result, const Request& request) {
  std::vector<std::string> notes;
  if (result.failure) {
    notes.emplace_back("FAILED");
  }
  if (result.file && result.file->file_mismatches) {
    const auto count =
        *result.file->file_mismatches + result.file->file_flag_mismatches.value_or(0);
    notes.push_back(count == 0 ? "matches the file"
                               : fmt::format("{} unlike the file", with_commas(count)));
  }
  if (request.max_ulp && result.max_ulp_error > *request.max_ulp) {
    notes.emplace_back("over --max-ulp!");
  }
  for (const auto& deviation : result.deviations) {
    notes.push_back(deviation.kind + (deviation.documented ? "" : "!"));
  }
  return join(notes, ", ");
}

Sheet result_sheet(const CheckRuns& runs) {
  Sheet sheet{
      "",
      "<<>>><",
      {"Target", "Operation", "Cases", "Misrounded", "Max ULP", "Deviations (! not documented)"}};
  for (const auto& [run, record] : runs) {
    for (const Result& result : record->results) {
      sheet.rows.push_back(
          {target_label(result.target, result.origin, run), describe_subject(result),
           (result.exhaustive ? "all " : "") + with_commas(result.cases),
           result.cases == 0 ? "" : describe_share(result.misrounded, result.cases),
           result.cases == 0 ? "" : describe_ulps(result.max_ulp_error),
           Cell(notes_on(result, record->request),
                findings_in(result, record->request).empty() ? Tone::plain : Tone::bad)});
    }
  }
  sheet.note =
      "The cases are built to be hard, so ordinary inputs are misrounded at another rate. Max ULP "
      "is "
      "the largest error seen. Only a row that says \"all\" tried every input.";
  return sheet;
}

Statement deviation_statement(const Record& record, const DeviationExample& example) {
  const auto& [result, variant] = example;
  const Card replay{"", {}, {}, replay_command(record, *result, variant->witness)};
  const auto cases = counted(variant->count, "case");
  const auto* facts = find_cause(variant->name);
  if (facts == nullptr) {
    return {Tone::plain, variant->name + ": " + cases, replay};
  }
  const auto witness = example.witness();
  return {variant->undocumented > 0 ? Tone::bad : Tone::plain,
          fmt::format("{}, {}: {}. {}", name_of(facts->kind), cases, facts->description,
                      example.standing()),
          replay,
          {Statement{Tone::plain, witness_in_hex(*result, witness)},
           Statement{Tone::plain, witness_in_decimal(*result, witness)}}};
}

Section deviations_of(const Run<Record>& run, const Result& result) {
  Section section{fmt::format("{} {}: {} of {} misrounded, largest error {} ULP",
                              target_label(result.target, result.origin, run.name),
                              describe_subject(result), with_commas(result.misrounded),
                              with_commas(result.cases), describe_ulps(result.max_ulp_error))};
  if (result.misrounded > 0 && result.max_ulp_distance > 0 && result.worst) {
    section.blocks.emplace_back(
        Statement{Tone::plain, "largest error at " + witness_in_hex(result, *result.worst),
                  Card{"", {}, {}, replay_command(*run.record, result, *result.worst)}});
  }
  if (result.bound) {
    section.blocks.emplace_back(Statement{Tone::plain, "bound: " + describe_bound(result)});
  }
  for (const Deviation& deviation : result.deviations) {
    for (const Variant& variant : deviation.variants) {
      section.blocks.emplace_back(deviation_statement(*run.record, {&result, &variant}));
    }
  }
  return section;
}

}  // namespace

Section result_section(const CheckRuns& runs) {
  constexpr std::size_t fits_on_screen = 12;
  std::size_t all = 0;
  std::size_t single = 0;  // These come first. A study's results have a table of their own too.
  for (const auto& run : runs) {
    for (const Result& result : run.record->results) {
      ++all;
      single += result.study ? 0 : 1;
    }
  }
  const bool all_fit = all <= fits_on_screen;
  auto shown = all_fit ? Shown::detail : Shown::on_request;
  if ((single > 0 && single <= fits_on_screen) || (all_fit && runs.size() > 1)) {
    shown = Shown::open;
  }
  return deferred(fmt::format("Every result ({})", with_commas(all)), shown,
                  [runs, most = runs.size() == 1 && !all_fit ? single : all] {
                    auto sheet = result_sheet(runs);
                    sheet.most_rows = most;
                    return std::vector<Block>{sheet};
                  });
}

Section deviation_section(const CheckRuns& runs) {
  return deferred("", Shown::unabridged, [runs] {
    std::vector<Block> blocks;
    for (const auto& run : runs) {
      for (const Result& result : run.record->results) {
        if (!result.deviations.empty()) {
          blocks.emplace_back(deviations_of(run, result));
        }
      }
    }
    return blocks;
  });
}

}  // namespace ulpscope::check
