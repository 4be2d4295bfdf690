#include <fmt/core.h>

#include <algorithm>

#include "src/commands/audit/record/audit_sections.h"
#include "src/commands/audit/record/audit_sentences.h"
#include "src/commands/audit/record/audit_words.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_witnesses = 20;

Card card_of(const FunctionReport& function, const AuditWitness& witness) {
  Card card{fmt::format("At {}{}",
                        witness.inputs.all.empty() ? "every call" : inputs_text(function, witness),
                        witness.output == "return" ? "" : ", in " + witness.output),
            {},
            {},
            witness.replay};
  for (const CauseExplanation& cause : witness.explanations) {
    card.sentences.push_back(as_sentence(cause_sentence(cause)) + " " +
                             evidence_text(function, cause));
  }
  for (const AuditNote& note : witness.notes) {
    card.sentences.push_back(note.text);
  }
  const Format* format = find_format(witness.format);
  const auto first = witness.results.empty() ? std::nullopt : witness.results.front().got;
  const auto standard = witness.exact.value_or(first.value_or(""));
  for (const auto& [label, bits] :
       {std::pair{"exact", witness.exact}, {"as written", witness.as_written}}) {
    if (bits) {
      card.rows.push_back({label, format, *bits, standard});
    }
  }
  for (const TargetResult& result : witness.results) {
    const auto label =
        labelled(result.target, result.origin + (result.uncertain ? ", uncertain" : ""));
    if (result.got) {
      card.rows.push_back(
          {label + (result.nearest == true ? " (nearer)" : ""), format, *result.got, standard});
    } else {
      card.sentences.push_back(label + ": " + result.failure.value_or("no result"));
    }
  }
  return card;
}

Sheet target_sheet(const FunctionReport& function) {
  Sheet sheet{"Each target against the first",
              "<>>><",
              {"Target", "Inputs", "Differ",
               function.max_ulp ? fmt::format("Ordinary inputs beyond {} ULP", *function.max_ulp)
                                : "Of ordinary inputs",
               "Largest difference"}};
  for (const AuditedTarget& one : function.targets) {
    const bool is_first = sheet.rows.empty();
    sheet.rows.push_back({labelled(one.target, one.origin), with_commas(one.cases),
                          is_first ? "-" : with_commas(one.differing),
                          is_first || one.ordinary_cases == 0
                              ? "-"
                              : describe_share(one.ordinary_beyond_tolerance, one.ordinary_cases),
                          one.failure ? Cell(*one.failure, Tone::bad) : Cell(extent_text(one))});
  }
  return sheet;
}

FactList fix_facts(const AuditFix& fix) {
  FactList list{fmt::format("For equal bits on {} and {}", fix.first, fix.second)};
  for (const auto& [target, add, remove, advice, before, after] : fix.changes) {
    list.facts.emplace_back("Change", fmt::format("on {}, {}", target, advice));
    if (before.mean_ulp_error && after.mean_ulp_error) {
      list.facts.emplace_back("Accuracy", fmt::format("a mean error of {} ULP, from {}",
                                                      error_text(*after.mean_ulp_error),
                                                      error_text(*before.mean_ulp_error)));
    }
    list.facts.emplace_back("Run time",
                            before.nanoseconds && after.nanoseconds
                                ? fmt::format("{} a call, from {}", time_text(*after.nanoseconds),
                                              time_text(*before.nanoseconds))
                                : "not measured");
  }
  list.facts.emplace_back(
      "Agreement", fmt::format("{} of {}, from {}", describe_share(fix.identical_after, fix.cases),
                               counted(fix.cases, "fresh input"),
                               describe_share(fix.identical_before, fix.cases)));
  if (const auto left = remaining_text(fix); !left.empty()) {
    list.facts.emplace_back("Remaining", left);
  }
  return list;
}

Section function_section(const AuditRecord& record, const FunctionReport& function, bool is_open) {
  Section section{function_heading(function), {}, is_open ? Shown::open : Shown::on_request};
  std::ranges::move(annotated_source(record, function), std::back_inserter(section.blocks));
  for (const AuditNote& note : function.notes) {
    if (!note.place) {
      section.blocks.emplace_back(Statement{Tone::notable, note.text});
    }
  }
  std::vector<const AuditWitness*> witnesses;
  for (const bool is_finding : {true, false}) {
    for (const AuditWitness& witness : record.witnesses) {
      if (witness.function == function.name && witness.is_finding == is_finding) {
        witnesses.push_back(&witness);
      }
    }
  }
  for (std::size_t index = 0; index < std::min(witnesses.size(), most_witnesses); ++index) {
    section.blocks.emplace_back(card_of(function, *witnesses[index]));
  }
  if (witnesses.size() > most_witnesses) {
    section.blocks.emplace_back(Statement{
        Tone::quiet, fmt::format("The record has all {}.", counted(witnesses.size(), "point"))});
  }
  if (!function.study) {
    section.blocks.emplace_back(target_sheet(function));
  }
  for (const AuditFix& fix : record.fixes) {
    if (fix.function == function.name) {
      section.blocks.emplace_back(fix_facts(fix));
    }
  }
  return section;
}

/// Each cause once, and then what to change.
void add_causes_and_fixes(Document& document, const AuditRecord& record) {
  const auto add = [&](Tone tone, const std::string& text) {
    const bool is_new = std::ranges::count(document.findings, text, &Statement::text) == 0;
    if (is_new) {
      document.findings.push_back({tone, text});
    }
  };
  for (const AuditWitness& witness : record.witnesses) {
    for (const CauseExplanation& cause : witness.explanations) {
      add(witness.is_finding ? Tone::bad : Tone::notable,
          as_sentence(fmt::format("On {}{}, {}{}", listed(cause.targets),
                                  cause.place ? fmt::format(", at line {}", cause.place->line) : "",
                                  cause.description, cause.flag ? " (" + *cause.flag + ")" : "")));
    }
  }
  for (const AuditFix& fix : record.fixes) {
    std::vector<std::string> changes;
    for (const FixedTarget& change : fix.changes) {
      changes.push_back(fmt::format("on {}, {}", change.target, change.advice));
    }
    add(fix.complete ? Tone::good : Tone::plain,
        changes.empty()
            ? fmt::format("None of the flags tried makes {} and {} agree.", fix.first, fix.second)
            : fmt::format("To make {} and {} agree in {} of fresh inputs: {}.", fix.first,
                          fix.second, describe_share(fix.identical_after, fix.cases),
                          join(changes, "; ")));
  }
}

Statement summary_of(const AuditRecord& record, const FunctionReport& function) {
  if (const auto& study = function.study) {
    return {Tone::plain,
            fmt::format(
                "For {}, {} give {}.{}", function.name, counted(study->builds.size(), "build"),
                counted(study->groups, "distinct result"),
                study->fastest_with_same_bits
                    ? " The fastest that keeps the bits is " + *study->fastest_with_same_bits + "."
                    : "")};
  }
  return {function.refused                        ? Tone::quiet
          : findings_in(record, function).empty() ? Tone::good
                                                  : Tone::bad,
          as_sentence(fmt::format("For {}, {}", function.name, verdict_text(record, function)))};
}

}  // namespace

Document document_of(const AuditRecord& record) {
  Document document{"ulpscope audit"};
  const auto& functions = record.functions;
  if (functions.size() > 3) {
    Sheet sheet{"", "<<", {"Function", "Verdict"}};
    std::size_t differing = 0;
    for (const FunctionReport& function : functions) {
      const auto [tone, text, card, evidence, shown] = summary_of(record, function);
      differing += tone == Tone::bad ? 1 : 0;
      sheet.rows.push_back(
          {function.name, Cell(function.study ? text : verdict_text(record, function), tone)});
    }
    document.findings.push_back(
        {differing > 0 ? Tone::bad : Tone::plain,
         fmt::format("The targets differ in {} of {}.", with_commas(differing),
                     counted(functions.size(), "function"))});
    document.sections.push_back({"Verdicts", {sheet}});
  } else {
    for (const FunctionReport& function : functions) {
      document.findings.push_back(summary_of(record, function));
    }
  }
  if (functions.size() == 1) {
    add_causes_and_fixes(document, record);
  }
  for (const FunctionReport& function : functions) {
    if (function.study) {
      document.sections.push_back(study_section(function));
    }
    if (!function.refused) {
      document.sections.push_back(function_section(record, function, functions.size() <= 3));
    }
  }
  add_circumstances(document, std::vector{Run<AuditRecord>{"", &record}});
  return document;
}

}  // namespace ulpscope::audit
