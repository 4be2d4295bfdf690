#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "src/commands/audit/record/audit_sentences.h"
#include "src/commands/audit/record/audit_words.h"
#include "src/commands/audit/record/study_text.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/skipped_lines.h"
#include "src/output/label.h"
#include "src/output/layout.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t most_points_shown = 5;

std::string paragraph(const std::string& text, std::size_t indent) {
  return wrapped(text, std::string(indent, ' '), std::string(indent, ' '));
}

/// The line, cut to the part around its column, with a caret under that.
std::string place_text(const SourcePlace& place, std::size_t indent) {
  constexpr std::size_t width = 72;
  constexpr std::size_t after_column = 16;
  const auto label = fmt::format("{:{}}{}:{}  ", "", indent,
                                 std::filesystem::path(place.file).filename().string(), place.line);
  auto line = place.text;
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  const auto column = std::min<std::size_t>(place.column, line.size());
  const auto first = std::min(
      std::max(line.find_first_not_of(' '), std::max(column + after_column, width) - width),
      line.size());
  return label + line.substr(first, width) + "\n" +
         (column > first ? fmt::format("{:>{}}\n", "^", label.size() + column - first) : "");
}

std::string note_text(const AuditNote& note, std::size_t indent) {
  return paragraph(note.text, indent) + (note.place ? place_text(*note.place, indent + 2) : "");
}

std::string inputs_legend(const FunctionReport& function) {
  const bool has_ranges = std::ranges::all_of(function.parameters, [](const AuditedParameter& one) {
    return one.direction == "out" || one.range;
  });
  return fmt::format("Ordinary inputs are random{}. The others are built to be hard.",
                     has_ranges ? ", within the ranges"
                                : ", from 0.001 to 1000 in size unless --range says otherwise");
}

std::string target_table(const FunctionReport& function) {
  Table table(function.max_ulp ? "<>>>><" : "<>>><");
  const auto add = [&](Strings row) {
    row.erase(row.begin() + 3, row.begin() + (function.max_ulp ? 3 : 4));
    table.add(row);
  };
  add({"  target", "inputs", "differ", fmt::format("beyond {} ULP", function.max_ulp.value_or(0)),
       function.searched ? "of ordinary" : "", "largest difference"});
  std::string failures;
  for (const auto& one : function.targets) {
    const auto name = "  " + labelled(one.target, one.origin);
    const bool is_first = &one == function.targets.data();
    if (one.cases != 0 || !one.failure) {
      add({name, with_commas(one.cases), is_first ? "-" : with_commas(one.differing),
           is_first ? "-" : with_commas(one.beyond_tolerance),
           one.ordinary_cases == 0 ? ""
           : is_first              ? "-"
                      : describe_share(one.ordinary_beyond_tolerance, one.ordinary_cases),
           extent_text(one)});
    }
    failures += one.failure ? wrapped(*one.failure, name + ": ", "    ") : "";
  }
  return table.text() + failures +
         (function.searched ? wrapped(inputs_legend(function), "  ") : "");
}

std::string result_table(const FunctionReport& function, const AuditWitness& witness) {
  Table table("<<<");
  std::vector<std::pair<const TargetResult*, Strings>> groups;
  for (const auto& result : witness.results) {
    if (result.failure &&
        std::ranges::count(function.targets, result.failure, &AuditedTarget::failure) != 0) {
      continue;  // The table of targets has said so.
    }
    const auto same = std::ranges::find_if(groups, [&](const auto& group) {
      return group.first->got == result.got && group.first->failure == result.failure;
    });
    const auto name =
        labelled(result.target, result.origin + (result.uncertain ? ", uncertain" : ""));
    // A long list of names would push the values off the screen.
    if (same != groups.end() && join(same->second, ", ").size() + name.size() < 40) {
      same->second.push_back(name);
    } else {
      groups.push_back({&result, {name}});
    }
  }
  if (witness.exact) {
    table.add({"    exact", value_text(witness, *witness.exact), ""});
  }
  const bool is_shown =
      std::ranges::count(witness.results, witness.as_written, &TargetResult::got) != 0;
  if (witness.as_written &&
      (!is_shown || std::ranges::count(witness.notes, "no-verdict", &AuditNote::kind) != 0)) {
    table.add({"    as written", value_text(witness, *witness.as_written), ""});
  }
  for (const auto& [result, names] : groups) {
    const auto error = !result->ulp_error ? ""
                       : std::isinf(*result->ulp_error)
                           ? "wrong class"
                           : "error " + error_text(*result->ulp_error) + " ULP";
    table.add({"    " + join(names, ", "),
               result->got ? value_text(witness, *result->got) : excerpt(*result->failure),
               error + (result->beyond_spec ? ", too far from --spec" : "") +
                   (result->nearest == true ? "  <- nearer" : "")});
  }
  return table.text();
}

std::string cause_text(const FunctionReport& function, const CauseExplanation& cause) {
  const auto evidence = evidence_text(function, cause);
  return wrapped(cause_sentence(cause) + ".", "  ", "    ") +
         (cause.place ? place_text(*cause.place, 4) : "") +
         (evidence.empty() ? "" : paragraph(evidence, 4));
}

std::string witness_text(const FunctionReport& function, const AuditWitness& witness) {
  const bool has_failure =
      std::ranges::any_of(witness.results, [](const TargetResult& one) { return !one.got; });
  auto text =
      "\n" +
      wrapped(fmt::format(
          "At {}{}{}", witness.inputs.all.empty() ? "every call" : inputs_text(function, witness),
          witness.output == "return" ? "" : ", in " + witness.output,
          witness.is_finding || has_failure ? ":"
          : witness.differs                 ? ", within the tolerance:"
                                            : ", the targets agree:")) +
      result_table(function, witness);
  for (const auto& cause : witness.explanations) {
    text += cause_text(function, cause);
  }
  for (const auto& note : witness.notes) {
    text += note_text(note, 2);
  }
  return text + (function.searched ? replay_line(witness.replay, 2) : "");
}

std::string change_text(const FixedTarget& change) {
  const auto& [target, add, remove, advice, before, after] = change;
  std::string text;
  if (before.mean_ulp_error && after.mean_ulp_error && before.max_ulp_error &&
      after.max_ulp_error) {
    text +=
        wrapped(fmt::format("{}: mean error {} -> {} ULP, largest {} -> {}, over {}", target,
                            error_text(*before.mean_ulp_error), error_text(*after.mean_ulp_error),
                            error_text(*before.max_ulp_error), error_text(*after.max_ulp_error),
                            counted(after.judged.value_or(0), "ordinary input")),
                "    accuracy   ", std::string(15, ' '));
  }
  return text + "    run time   " + target + ": " +
         (before.nanoseconds && after.nanoseconds
              ? fmt::format("{} -> {} a call\n", time_text(*before.nanoseconds),
                            time_text(*after.nanoseconds))
              : "not measured\n");
}

std::string fix_text(const AuditFix& fix) {
  Strings changes;
  std::string qualities;
  for (const auto& change : fix.changes) {
    changes.push_back(fmt::format("on {}, {}", change.target, change.advice));
    qualities += change_text(change);
  }
  const auto share = [&](std::uint64_t count) { return describe_share(count, fix.cases); };
  auto text =
      wrapped(fmt::format("{} and {}: {}", fix.first, fix.second,
                          changes.empty() ? "none of the flags tried helps" : join(changes, "; ")),
              "  ", "      ") +
      fmt::format("    agreement  {}{} of {}\n",
                  changes.empty() ? "" : share(fix.identical_before) + " -> ",
                  share(fix.identical_after), counted(fix.cases, "fresh input")) +
      qualities;
  const auto left = remaining_text(fix);
  return text + (left.empty() ? "" : wrapped(left, "    remaining  ", std::string(15, ' ')));
}

std::string function_text(const AuditRecord& record, const FunctionReport& function, bool detail) {
  std::string text = wrapped(function_heading(function)) +
                     (function.study ? study_text(function, detail) : target_table(function));
  for (const auto& note : function.notes) {
    text += "\n" + note_text(note, 0);
  }
  std::vector<const AuditWitness*> witnesses;
  for (const auto& witness : record.witnesses) {
    if (witness.function == function.name) {
      witnesses.push_back(&witness);
    }
  }
  const auto all = witnesses.size();
  if (!detail && !function.searched && all > most_points_shown) {
    std::erase_if(witnesses, [](const AuditWitness* one) { return !one->is_finding; });
    witnesses.resize(std::min(witnesses.size(), most_points_shown));
  }
  for (const auto* witness : witnesses) {
    text += witness_text(function, *witness);
  }
  text += witnesses.size() < all ? fmt::format("\n--detail shows all {}.\n", counted(all, "point"))
                                 : "";
  std::string fixes;
  for (const auto& fix : record.fixes) {
    fixes += fix.function == function.name ? fix_text(fix) : "";
  }
  return text + (fixes.empty() ? "" : "\nFor equal bits:\n" + fixes);
}

}  // namespace

std::string record_as_text(const AuditRecord& record, bool detail) {
  std::string text;
  std::string verdicts;
  const bool is_one = record.functions.size() == 1;
  for (const auto& function : record.functions) {
    if (!function.refused &&
        (is_one || detail || function.study || !findings_in(record, function).empty())) {
      text += function_text(record, function, detail) + "\n";
    }
    verdicts +=
        function.study ? "" : wrapped(function.name + ": " + verdict_text(record, function) + ".");
    if (const auto more = left_out_text(function); function.study && !more.empty()) {
      verdicts += wrapped(more);
    }
  }
  const auto refused = std::ranges::count_if(
      record.functions, [](const auto& one) { return one.refused.has_value(); });
  return text + skipped_lines(record.skipped) + verdicts +
         (is_one ? ""
                 : fmt::format("Audited {} of {}.\n", std::ssize(record.functions) - refused,
                               counted(record.functions.size(), "function")));
}

}  // namespace ulpscope::audit
