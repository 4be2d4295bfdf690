#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/verdict.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/skipped.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

std::string range_text(const std::string& range) {
  const auto ends = split(range, ":");
  return ends.size() == 2 && ends[0] == ends[1] ? " = " + ends[0] : " in " + range;
}

std::string function_heading(const FunctionReport& function) {
  std::vector<std::string> inputs;
  for (const auto& [name, format, direction, length, range] : function.parameters) {
    if (direction != "out") {
      inputs.push_back(name + (length ? "[" + *length + "]" : "") +
                       (range && function.searched ? range_text(*range) : ""));
    }
  }
  return fmt::format("{}{}, over {}", function.name,
                     function.file.empty() ? "" : " in " + function.file,
                     inputs.empty() ? "no inputs" : join(inputs, ", "));
}

/// The largest difference from the first target, and the cases that gave no result.
std::string extent_text(const AuditedTarget& one) {
  std::vector<std::string> extent;
  if (one.max_ulp_distance != 0) {
    extent.push_back(error_text(one.max_ulp_distance) + " ULP");
  }
  if (one.integer_changes) {
    extent.emplace_back("an integer or a truth value");
  }
  if (one.class_changes != 0) {
    extent.emplace_back("NaN or infinity");
  }
  if (one.differing != 0 && extent.empty()) {
    extent.emplace_back("a zero's sign");
  }
  for (const auto& [count, what] : {std::pair(one.crashes, " crashed"),
                                    {one.timeouts, " given up"},
                                    {one.uncertain.value_or(0), " uncertain"}}) {
    if (count != 0) {
      extent.push_back(with_commas(count) + what);
    }
  }
  if (one.spec && one.spec->cases != 0) {
    const double error = one.spec->max_ulp_error;
    extent.push_back(std::isinf(error) ? "of another class than --spec"
                                       : error_text(error) + " ULP from --spec");
  }
  return join(extent, "; ");
}

std::string inputs_legend(const FunctionReport& function) {
  const bool has_ranges = std::ranges::all_of(function.parameters, [](const AuditedParameter& one) {
    return one.direction == "out" || one.range;
  });
  return fmt::format("Ordinary inputs are random{}. The others are built to be hard.",
                     has_ranges ? ", within the ranges"
                                : ", from 0.001 to 1000 in size unless --range says otherwise");
}

std::vector<Block> target_blocks(const FunctionReport& function) {
  Sheet sheet{"",
              "<>>>><",
              {"Target", function.routine ? "Runs" : "Inputs", "Differ",
               fmt::format("Beyond {} ULP", function.max_ulp.value_or(0)), "Of ordinary",
               "Largest difference"}};
  Section failures;
  for (const AuditedTarget& one : function.targets) {
    const auto name = labelled(label_of(one.function, one.target), one.origin);
    const auto against_first = [&](const std::string& figure) {
      return &one == function.targets.data() ? "-" : figure;
    };
    if (one.cases != 0 || !one.failure) {
      sheet.rows.push_back(
          {name, with_commas(one.cases), against_first(with_commas(one.differing)),
           function.max_ulp ? against_first(with_commas(one.beyond_tolerance)) : "",
           one.ordinary_cases != 0
               ? against_first(describe_share(one.ordinary_beyond_tolerance, one.ordinary_cases))
               : "",
           extent_text(one)});
    }
    if (one.failure) {
      failures.blocks.emplace_back(Statement{Tone::bad, name + ": " + *one.failure});
    }
  }
  sheet.drop_empty_columns();
  sheet.note = function.searched && !function.routine ? inputs_legend(function) : "";
  return {sheet, failures};
}

std::string changes_text(const AuditFix& fix) {
  std::vector<std::string> changes;
  for (const FixedTarget& change : fix.changes) {
    changes.push_back(fmt::format("on {}, {}", change.target, change.advice));
  }
  return changes.empty() ? "none of the flags tried helps" : join(changes, "; ");
}

/// The causes that a fix leaves; empty if there are none.
std::string remaining_text(const AuditFix& fix) {
  std::vector<std::string> left;
  for (const auto& cause : fix.remaining) {
    const auto line = cause.place ? fmt::format(" (line {})", cause.place->line) : "";
    const auto what = cause.kind == "math-library" && !cause.routines
                          ? "the math libraries differ in " + cause.call.value_or("a call") + line +
                                ", which no flag mends"
                          : cause.kind + line;
    add_once(left, what);
  }
  return join(left, "; ");
}

FactList fix_facts(const AuditFix& fix) {
  const auto share = [&](std::uint64_t count) { return describe_share(count, fix.cases); };
  FactList list{
      fmt::format("For equal bits on {} and {}:", fix.first, fix.second),
      {{"change", changes_text(fix)},
       {"agreement",
        fmt::format("{}{} of {}", fix.changes.empty() ? "" : share(fix.identical_before) + " -> ",
                    share(fix.identical_after), counted(fix.cases, "fresh input"))}}};
  for (const auto& [target, add, remove, advice, before, after] : fix.changes) {
    if (before.mean_ulp_error && after.mean_ulp_error && before.max_ulp_error &&
        after.max_ulp_error) {
      list.facts.emplace_back(
          "accuracy",
          fmt::format("{}: mean error {} -> {} ULP, largest {} -> {}, over {}", target,
                      error_text(*before.mean_ulp_error), error_text(*after.mean_ulp_error),
                      error_text(*before.max_ulp_error), error_text(*after.max_ulp_error),
                      counted(after.judged.value_or(0), "ordinary input")));
    }
    list.facts.emplace_back(
        "run time", before.nanoseconds && after.nanoseconds
                        ? fmt::format("{}: {} -> {} a call", target, time_text(*before.nanoseconds),
                                      time_text(*after.nanoseconds))
                        : target + ": not measured");
  }
  if (const auto left = remaining_text(fix); !left.empty()) {
    list.facts.emplace_back("remaining", left);
  }
  return list;
}

FactList patch_facts(const AuditPatch& patch) {
  FactList list{"A change to the source, tested on a copy:", {}, true};
  for (const auto& advice : patch.advice) {
    list.facts.emplace_back("it", advice);
  }
  for (const auto& line : split(patch.diff, "\r\n")) {
    if (line.starts_with("@@")) {
      list.facts.emplace_back("at line", std::to_string(std::max(std::atoi(&line[4]), 1)));
    } else if (!list.facts.back().label.starts_with("it") && line[0] != '\\') {
      list.facts.emplace_back(line[0] == '-' ? "remove" : "write",
                              std::string(trim(line.substr(1))));
    }
  }
  list.facts.emplace_back(
      "result",
      fmt::format("{} of {} then differ{}",
                  patch.differing == 0 ? "none" : with_commas(patch.differing),
                  counted(patch.cases, "input"),
                  patch.remaining.empty() ? "" : " (" + join(patch.remaining, ", ") + ")"));
  return list;
}

std::vector<Block> function_blocks(const Record& record, const FunctionReport& function) {
  auto blocks = function.study ? study_blocks(function) : target_blocks(function);
  if (function.routine) {
    blocks.resize(
        function.targets.empty() || function.targets.back().cases == 0 ? 0 : blocks.size(),
        Section{});
    std::ranges::move(routine_blocks(function), std::back_inserter(blocks));
  }
  blocks.emplace_back(
      deferred("", Shown::page_only, [&] { return annotated_source(record, function); }));
  for (const AuditNote& note : function.notes) {
    blocks.emplace_back(note_statement(note));
  }
  std::ranges::move(witness_blocks(record, function), std::back_inserter(blocks));
  for (const AuditFix& fix : record.fixes) {
    if (fix.function == function.name) {
      blocks.emplace_back(fix_facts(fix));
    }
  }
  for (const AuditPatch& patch : record.patches) {
    if (patch.function == function.name) {
      blocks.emplace_back(patch_facts(patch));
    }
  }
  if (function.routine) {
    blocks.emplace_back(tolerance_facts(*function.routine));
  }
  return blocks;
}

/// Repeats each cause once at the top of a page, and then what to change.
void add_causes_and_fixes(Document& document, const Record& record) {
  const auto add = [&](Tone tone, const std::string& text) {
    const bool is_new = std::ranges::count(document.findings, text, &Statement::text) == 0;
    if (is_new) {
      document.findings.push_back(on_page_only(tone, text));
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
    add(fix.complete ? Tone::good : Tone::plain,
        fix.changes.empty()
            ? fmt::format("None of the flags tried makes {} and {} agree.", fix.first, fix.second)
            : fmt::format("To make {} and {} agree in {} of fresh inputs: {}.", fix.first,
                          fix.second, describe_share(fix.identical_after, fix.cases),
                          changes_text(fix)));
  }
}

/// Whether work is missing that any of the functions may have needed.
bool is_cut_short(const Record& record) {
  return record.interrupted || std::ranges::any_of(record.skipped, [&](const Skipped& skipped) {
           return std::ranges::count(record.not_done, shortfall_of(skipped)) != 0;
         });
}

Statement verdict_on(const Record& record, const FunctionReport& function) {
  if (function.study) {
    return study_verdict(function);
  }
  auto tone = Tone::good;
  if (function.refused) {
    tone = Tone::quiet;
  } else if (!findings_in(record, function).empty()) {
    tone = Tone::bad;
  } else if (!reasons_against_a_pass(function).empty() || function.verdict == "undecided") {
    tone = Tone::notable;
  } else if (is_cut_short(record)) {
    return {Tone::notable, fmt::format("{}: in the part that ran, {}.", function.name,
                                       verdict_text(record, function))};
  }
  return {tone, fmt::format("{}: {}.", function.name, verdict_text(record, function))};
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope audit"};
  const auto count = record.functions.size();
  std::size_t audited = 0;
  std::size_t with_findings = 0;
  for (const FunctionReport& function : record.functions) {
    document.verdict.push_back(verdict_on(record, function));
    if (function.refused) {
      continue;
    }
    const bool has_findings = document.verdict.back().tone == Tone::bad;
    ++audited;
    with_findings += has_findings ? 1 : 0;
    auto shown = count <= 3 ? Shown::detail : Shown::on_request;
    if (count == 1 || function.study || has_findings) {
      shown = Shown::open;
    }
    document.sections.push_back(deferred(function_heading(function), shown,
                                         [&] { return function_blocks(record, function); }));
  }
  if (count == 1) {
    add_causes_and_fixes(document, record);
  } else {
    document.verdict.push_back(
        {Tone::plain, fmt::format("Audited {} of {}.", audited, counted(count, "function"))});
    document.findings.push_back(
        on_page_only(Tone::plain, fmt::format("There are findings in {} of them.", with_findings)));
  }
  // One function's own verdict says what it lacks, unless that is the verdict of a study.
  const bool is_said = count == 1 && document.verdict.front().tone == Tone::notable;
  if (!is_complete(record) && audited > 0 && !has_finding(record) && !is_said) {
    document.verdict.push_back(no_finding_so_far());
  }
  add_circumstances(document, std::vector{Run<Record>{"", &record}});
  return document;
}

}  // namespace ulpscope::audit
