#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/verdict.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/common/circumstances.h"
#include "src/output/layout.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_functions_in_terminal = 8;
constexpr std::size_t most_parameters_in_scope = 8;

std::string range_text(const std::string& range) {
  const auto ends = split(range, ":");
  return ends.size() == 2 && ends[0] == ends[1] ? " = " + ends[0] : " in " + range;
}

std::vector<std::string> parameter_texts(const FunctionReport& function) {
  std::vector<std::string> inputs;
  for (const auto& [name, format, direction, length, range] : function.parameters) {
    if (direction != "out") {
      inputs.push_back(name + (length ? "[" + *length + "]" : "") +
                       (range && function.searched ? range_text(*range) : ""));
    }
  }
  return inputs;
}

std::string subject_text(const FunctionReport& function) {
  return function.name + (function.file.empty() ? "" : " in " + function.file);
}

std::string scope_of(const FunctionReport& function) {
  const auto inputs = parameter_texts(function);
  const auto over = inputs.empty() ? "no inputs" : listed(inputs, most_parameters_in_scope);
  if (function.targets.size() == 2 && function.targets[0].function) {
    return fmt::format("Compared {} with {}, over {}.", label_of(function.targets[1]),
                       label_of(function.targets[0]), over);
  }
  return fmt::format("Ran {} over {}.", subject_text(function), over);
}

/// What is wrong with the code itself, and the targets on which it failed.
std::vector<Statement> faults_of(const FunctionReport& function) {
  std::vector<Statement> faults;
  for (const RoutineFinding& finding :
       function.routine ? function.routine->findings : std::vector<RoutineFinding>{}) {
    Statement& statement = faults.emplace_back(Statement{Tone::bad, finding.text});
    for (const SourcePlace& place : finding.places) {
      statement.evidence.emplace_back(Listing{place.file, {{place.line, place.text}}});
    }
  }
  for (const AuditedTarget& one : function.targets) {
    if (one.failure) {
      faults.push_back({Tone::bad, label_of(one) + ": " + *one.failure});
    }
  }
  return faults;
}

/// The notes, and what the comparison does not cover unless the verdict says that.
Section note_section(const Record& record, const FunctionReport& function) {
  Section section{"Worth knowing"};
  const auto in_verdict =
      function.study ? std::vector<std::string>{} : obstacles_to_a_pass(record, function);
  for (const AuditNote& note : function.left_out.value_or(std::vector<AuditNote>{})) {
    if (std::ranges::count(in_verdict, note.text) == 0) {
      section.blocks.emplace_back(Statement{Tone::notable, note.text});
    }
  }
  for (const AuditNote& note : function.notes) {
    Statement statement = note_statement(note);
    if (note.kind == "larger-integers" && note.text.starts_with("A further")) {
      statement.shown = Shown::detail;
    }
    section.blocks.emplace_back(std::move(statement));
  }
  if (const auto inputs = parameter_texts(function); inputs.size() > most_parameters_in_scope) {
    section.blocks.emplace_back(Statement{
        Tone::quiet, "The inputs are " + join(inputs, ", ") + ".", {}, {}, Shown::detail});
  }
  return section;
}

// The places of two sections among those of `evidence_about`.
constexpr std::size_t examples_place = 1;
constexpr std::size_t comparison_place = 2;

std::vector<Section> evidence_about(const Record& record, const FunctionReport& function) {
  return {cause_section(record, function),
          Section{"", witness_blocks(record, function)},
          function.study ? Section{"", study_blocks(function)} : comparison_section(function),
          note_section(record, function),
          fix_section(record, function),
          Section{"The source", {deferred("", Shown::page_only, [&] {
                    return annotated_source(record, function);
                  })}}};
}

void describe_one(Document& document, const Record& record) {
  const FunctionReport& function = record.functions.front();
  document.verdict.push_back(verdict_on(record, function));
  if (function.refused) {
    return;
  }
  document.scope = {scope_of(function)};
  document.findings = faults_of(function);
  document.sections = evidence_about(record, function);
  document.next_steps = next_steps_for(record, function);
}

/// Leaves to --detail what the verdict needs least, if the report would not fit a screen.
void fit_to_screen(Document& document, const FunctionReport& function) {
  const auto is_too_long = [&] { return !fits_screen(as_text(document, {})); };
  if (function.refused || function.study || !is_too_long()) {
    return;
  }
  const auto pointer = fmt::format("--detail shows more. {}", function.routine ? "" : ulp_legend);
  document.sections.push_back({"", {Statement{Tone::quiet, pointer}}, Shown::brief});
  // A routine's comparison says what the verdict covers.
  if (!function.routine) {
    document.sections[comparison_place].shown = Shown::detail;
  }
  if (function.searched && is_too_long()) {
    document.sections[examples_place].shown = Shown::detail;
  }
}

std::vector<Block> function_blocks(const Record& record, const FunctionReport& function) {
  std::vector<Block> blocks{Statement{Tone::quiet, scope_of(function)}};
  if (function.study) {
    blocks.emplace_back(deferred("", Shown::page_only, [&] { return study_plot(function); }));
  }
  std::ranges::move(faults_of(function), std::back_inserter(blocks));
  std::ranges::move(evidence_about(record, function), std::back_inserter(blocks));
  blocks.emplace_back(Section{next_steps_title, next_steps_for(record, function)});
  return blocks;
}

void describe_several(Document& document, const Record& record) {
  std::vector<Statement> verdicts;
  for (const FunctionReport& function : record.functions) {
    verdicts.push_back(verdict_on(record, function));
  }
  document.verdict.push_back(verdict_on_all(record, verdicts));
  std::vector<Statement> urgent;
  std::vector<Statement> others;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    const FunctionReport& function = record.functions[index];
    const bool has_findings = !findings_in(record, function).empty();
    (has_findings ? urgent : others).push_back(verdicts[index]);
    if (!function.refused) {
      document.sections.push_back(
          deferred(subject_text(function),
                   has_findings || verdicts.size() <= 3 ? Shown::detail : Shown::on_request,
                   [&] { return function_blocks(record, function); }));
    }
  }
  // Those without a verdict come before those that pass.
  std::ranges::stable_sort(others, {}, [](const Statement& one) { return one.tone == Tone::good; });
  urgent.insert(urgent.end(), others.begin(), others.end());
  document.findings.push_back(with_list({Tone::plain, ""}, urgent, most_functions_in_terminal));
  if (document.sections.empty()) {
    return;
  }
  Section steps{"",
                {next_step("Add --detail to see each function's inputs, causes and fixes.")},
                Shown::brief};
  const auto example = std::ranges::find(record.witnesses, true, &AuditWitness::is_finding);
  if (example != record.witnesses.end() && example->replay.size() <= longest_command) {
    steps.blocks.emplace_back(
        next_step(fmt::format("Or look at {} alone:", example->function), example->replay));
  }
  document.next_steps.emplace_back(std::move(steps));
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope audit"};
  const bool is_one = record.functions.size() == 1;
  (is_one ? describe_one : describe_several)(document, record);
  // One function's own verdict says what it lacks, unless that is the verdict of a study.
  const bool is_said = is_one && document.verdict.front().tone == Tone::notable;
  const bool has_audited =
      std::ranges::any_of(record.functions, [](const FunctionReport& one) { return !one.refused; });
  if (!is_complete(record) && has_audited && !has_finding(record) && !is_said) {
    document.verdict.push_back(no_finding_so_far());
  }
  Section picture = deferred("", Shown::page_only, [&record, is_one] {
    return is_one && record.functions[0].study ? study_plot(record.functions[0])
                                               : comparison_plot(record);
  });
  picture.is_picture = true;
  document.sections.push_back(std::move(picture));
  add_circumstances(document, std::vector{Run<Record>{"", &record}});
  if (is_one) {
    fit_to_screen(document, record.functions.front());
  }
  return document;
}

}  // namespace ulpscope::audit
