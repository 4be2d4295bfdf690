#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/circumstances.h"
#include "src/commands/diff/record/diff_plots.h"
#include "src/commands/diff/record/diff_words.h"
#include "src/output/phrases.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

// A map takes up to 100 kB.
constexpr std::size_t most_on_page = 30;

Card element_card(const DiffResult& result, const DiffElement& element) {
  const Format* format = find_any_format(result.format);
  return {fmt::format("{} at {}", label_of(result), position_text(element)),
          {},
          {{"A", format, element.a, element.b}, {"B", format, element.b, element.a}}};
}

Cell position_cell(const DiffResult& result, const DiffElement& element) {
  Cell cell(position_text(element));
  cell.cards = [card = element_card(result, element)] { return std::vector{card}; };
  return cell;
}

Cell verdict_cell(bool passed, std::uint64_t differing) {
  return !passed         ? Cell("fails", Tone::bad)
         : differing > 0 ? Cell("passes")
                         : Cell("the same", Tone::good);
}

void add_verdict(Document& document, const DiffRecord& record) {
  std::uint64_t values = 0;
  std::uint64_t differing = 0;
  std::vector<Statement> failures;
  std::vector<Statement> remarks;
  const auto add_hints = [&](const std::string& of, const std::vector<DiffHint>& hints) {
    for (const auto& hint : hints) {
      remarks.push_back(
          {Tone::plain, as_sentence(fmt::format("A hint{}: {}", of, printable(hint.text)))});
    }
  };
  for (const DiffProblem& problem : record.problems) {
    failures.push_back({Tone::bad, printable(problem.message)});
    add_hints("", problem.hints);
  }
  for (const DiffResult& result : record.results) {
    values += result.elements;
    differing += result.differing;
    const auto where = record.results.size() > 1 ? " in " + label_of(result) : "";
    if (result.failing > 0) {
      const bool has_bits = result.first_failure && result.format != "string";
      failures.push_back(
          {Tone::bad,
           as_sentence((where.empty() ? "" : where.substr(1) + ", ") + failure_text(result)),
           has_bits ? std::optional(element_card(result, *result.first_failure)) : std::nullopt});
    }
    add_hints(where, result.hints);
  }
  const auto count = differing == 0
                         ? "none of " + counted(values, "value") + " differs"
                         : fmt::format("{} of {} differ{}", with_commas(differing),
                                       counted(values, "value"), differing == 1 ? "s" : "");
  document.findings.push_back({record.passed ? Tone::good : Tone::bad,
                               record.passed
                                   ? fmt::format("The comparison passes: {}{}.", count,
                                                 differing > 0 ? ", within the tolerance" : "")
                               : differing > 0 ? fmt::format("The comparison fails: {}.", count)
                                               : "The comparison fails."});
  if (const auto story = record.folders ? growth_text(*record.folders) : ""; !story.empty()) {
    document.findings.push_back({Tone::plain, story});
  }
  std::ranges::move(failures, std::back_inserter(document.findings));
  remarks.resize(std::min<std::size_t>(remarks.size(), 5));
  document.findings.insert(document.findings.end(), remarks.begin(), remarks.end());
  for (const auto& note : record.notes) {
    document.findings.push_back({Tone::quiet, printable(note) + "."});
  }
  add_shortfalls(document, "", {}, record.interrupted);
}

void add_measures(Section& section, const DiffResult& result) {
  FactList facts{
      "",
      {{"Array", fmt::format("{} {}", shape_text(result.shape), printable(result.format))},
       {"Values that differ",
        fmt::format("{} of {}", with_commas(result.differing), with_commas(result.elements))},
       {"Tolerance", result.tolerance.is_given() ? tolerance_text(result.tolerance) : "none"},
       {"Largest distance", ulps_text(result.max_ulp_distance) + " ULP"},
       {"Largest error", fmt::format("{} absolute, {} relative", figure(result.max_absolute_error),
                                     figure(result.max_relative_error))}}};
  if (result.scale > 0) {
    facts.facts.emplace_back("Against the scale",
                             fmt::format("{} of the largest magnitude, {}",
                                         figure(result.max_scaled_error), figure(result.scale)));
  }
  for (const auto& note : result.notes) {
    facts.facts.emplace_back("Note", printable(note));
  }
  for (const auto& hint : result.hints) {
    facts.facts.emplace_back("Hint", printable(hint.text));
  }
  if (result.noise) {
    facts.facts.emplace_back("Noise", noise_text(result, *result.noise));
  }
  section.blocks.emplace_back(std::move(facts));
  if (const auto& ref = result.ref) {
    Sheet sheet{nearer_text(*ref),
                "<>>>>>",
                {"Side", "Nearer at", "Max ULP error", "Mean", "Max absolute", "Class changes"}};
    for (const auto& [label, side] : {std::pair{"A", ref->a}, {"B", ref->b}}) {
      sheet.rows.push_back({label, with_commas(side.nearer), figure(side.max_ulp_error),
                            figure(side.mean_ulp_error), figure(side.max_absolute_error),
                            with_commas(side.class_changes)});
    }
    section.blocks.emplace_back(std::move(sheet));
  }
}

Section result_section(const DiffResult& result, bool is_open) {
  Section section{label_of(result), {}, is_open ? Shown::open : Shown::on_request};
  add_measures(section, result);
  Sheet special{"Differences that have no size", "<><cc", {"Kind", "Values", "First at", "A", "B"}};
  for (const auto& [kind, count, witness] : result.deviations) {
    special.rows.push_back({deviation_text(kind), with_commas(count),
                            position_cell(result, witness), value_text(result, witness.a),
                            value_text(result, witness.b)});
  }
  if (!special.rows.empty()) {
    section.blocks.emplace_back(std::move(special));
  }
  if (auto map = map_plot(result)) {
    section.blocks.emplace_back(std::move(*map));
  }
  if (!result.histogram.empty()) {
    std::vector<Bar> bins;
    for (const auto& [range, count] : histogram_rows(result)) {
      bins.push_back({range, {static_cast<double>(count)}});
    }
    section.blocks.emplace_back(
        histogram_plot("Distances in " + label_of(result), "ULPs apart", {"values"}, bins));
  }
  Sheet worst{"The worst values", "<cc>>", {"At", "A", "B", "ULPs", "Absolute"}};
  for (const DiffElement& element : result.worst_elements) {
    worst.rows.push_back({position_cell(result, element), value_text(result, element.a),
                          value_text(result, element.b),
                          ulps_text(element.ulp_distance.value_or(0)),
                          figure(element.absolute_error.value_or(0))});
  }
  if (!worst.rows.empty()) {
    section.blocks.emplace_back(std::move(worst));
  }
  return section;
}

Section variable_section(const DiffRecord& record) {
  Sheet sheet{"",
              "<<<>>><",
              {"Variable", "Shape", "Format", "Differing", "Max ULPs", "Error / scale", "Verdict"}};
  for (const DiffResult& result : record.results) {
    sheet.rows.push_back({label_of(result), shape_text(result.shape), printable(result.format),
                          with_commas(result.differing), ulps_text(result.max_ulp_distance),
                          figure(result.max_scaled_error),
                          verdict_cell(result.passed, result.differing)});
  }
  return {fmt::format("Every variable ({})", with_commas(sheet.rows.size())),
          {sheet},
          sheet.rows.size() <= 40 ? Shown::open : Shown::on_request};
}

}  // namespace

Document document_of(const DiffRecord& record) {
  Document document{"ulpscope diff",
                    fmt::format("A is {}, and B is {}. ulpscope {}.", printable(record.request.a),
                                printable(record.request.b), record.environment.ulpscope)};
  add_verdict(document, record);
  if (auto growth = record.folders ? growth_plot(*record.folders) : std::nullopt) {
    document.sections.push_back({"The folders", {std::move(*growth)}});
  }
  if (record.results.size() > 1) {
    document.sections.push_back(variable_section(record));
  }
  std::vector<const DiffResult*> shown;
  for (const DiffResult& result : record.results) {
    if (result.format != "string" &&
        (result.identical < result.elements || record.results.size() == 1)) {
      shown.push_back(&result);
    }
  }
  if (shown.size() > most_on_page) {
    std::ranges::stable_partition(shown, [](const DiffResult* result) { return !result->passed; });
    document.findings.push_back(
        {Tone::quiet,
         fmt::format(
             "Of the {} variables that differ, {} are shown in full, those that fail first.",
             with_commas(shown.size()), most_on_page)});
    shown.resize(most_on_page);
  }
  for (const DiffResult* result : shown) {
    document.sections.push_back(
        result_section(*result, shown.size() <= 3 || result == shown.front()));
  }
  return document;
}

}  // namespace ulpscope::diff
