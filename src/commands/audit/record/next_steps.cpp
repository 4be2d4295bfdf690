#include <fmt/core.h>

#include <algorithm>

#include "device/host/folder_compiler.h"
#include "device/same_math.h"
#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/verdict.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/common/same_math_step.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_steps_of_a_sort = 3;

/// The causes that a fix leaves; empty if there are none.
std::string remaining_text(const AuditFix& fix) {
  std::vector<std::string> left;
  for (const auto& cause : fix.remaining) {
    add_once(left,
             cause_name(cause) + (cause.place ? fmt::format(" (line {})", cause.place->line) : ""));
  }
  return listed(left, left.size());
}

std::string gain_in_agreement(const AuditFix& fix, const std::string& sides) {
  const auto inputs = counted(fix.cases, "fresh input");
  const auto before = describe_share(fix.identical_before, fix.cases);
  const auto after = describe_share(fix.identical_after, fix.cases);
  if (before == after) {
    return fmt::format(
        "That helps only for rare inputs: {} of {} gave the same bits {} with or "
        "without it.",
        after, inputs, sides);
  }
  if (fix.identical_after == fix.cases) {
    return fmt::format("That gave the same bits {} for all {}.", sides, inputs);
  }
  return fmt::format("That gave the same bits {} for {} of {}, against {} of those without it.",
                     sides, after, inputs, before);
}

/// Empty unless the fix is same-math, which is seldom free.
std::string cost_of_same_math(const AuditFix& fix) {
  std::vector<std::string> times;
  std::vector<std::string> untimed;
  for (const auto& [target, add, remove, advice, before, after] : fix.changes) {
    if (same_math::is_among(add) && before.nanoseconds && after.nanoseconds) {
      times.push_back(fmt::format("from {} to {} on {}", time_text(*before.nanoseconds),
                                  time_text(*after.nanoseconds), target));
    } else if (same_math::is_among(add)) {
      add_once(untimed, target);
    }
  }
  return (times.empty() ? "" : " The time of a call goes " + listed(times) + ".") +
         (untimed.empty() ? "" : " The cost on " + listed(untimed) + " could not be measured.");
}

Blocks same_math_steps(const Record& record, const FunctionReport& function) {
  SameMathUsers users;
  for (const AuditFix& fix : record.fixes) {
    for (const FixedTarget& change : fix.changes) {
      if (fix.function != function.name || !same_math::is_among(change.add)) {
        continue;
      }
      if (std::ranges::count(change.add, "--fmad=false") != 0) {
        users.cuda = true;
      } else if (is_fortran_file(record.request.file.value_or(""))) {
        users.fortran = true;
      } else {
        users.c_or_cpp = true;
      }
    }
  }
  const Card step = same_math_step(users);
  return step.code.empty() ? Blocks{} : Blocks{step};
}

/// What the changes of flags achieve, and what they cost.
std::string outcome_of_fix(const AuditFix& fix, const std::string& sides) {
  auto text = fix.cases == 0 ? "No fresh input could test that." : gain_in_agreement(fix, sides);
  for (const FixedTarget& change : fix.changes) {
    const auto& before = change.before.mean_ulp_error;
    const auto& after = change.after.mean_ulp_error;
    if (before && after && *after > 1.5 * *before + 0.1) {
      text += fmt::format(" It costs accuracy: the mean error rises from {} to {} ULP.",
                          error_text(*before), error_text(*after));
    }
  }
  text += cost_of_same_math(fix);
  const auto left = remaining_text(fix);
  return left.empty() ? text : text + " What remains comes from " + left + ".";
}

/// Fixes that do the same for several targets share a sentence.
Section flag_steps(const Record& record, const FunctionReport& function) {
  using Change = std::pair<std::string, std::vector<std::string>>;  // Advice, and its targets.
  std::vector<std::pair<std::string, std::vector<Change>>> by_outcome;
  std::vector<std::string> hopeless;
  for (const AuditFix& fix : record.fixes) {
    if (fix.function != function.name) {
      continue;
    }
    if (fix.changes.empty()) {
      const auto left = remaining_text(fix);
      hopeless.push_back(fmt::format("None of the flags tried makes {} and {} agree{}.", fix.first,
                                     fix.second, left.empty() ? "" : ", because of " + left));
      continue;
    }
    const bool is_of_second = fix.changes.size() == 1 && fix.changes[0].target == fix.second;
    const auto outcome = outcome_of_fix(
        fix, is_of_second ? "as " + fix.first : fmt::format("on {} and {}", fix.first, fix.second));
    if (by_outcome.empty() || by_outcome.back().first != outcome) {
      by_outcome.push_back({outcome, {}});
    }
    auto& changes = by_outcome.back().second;
    for (const FixedTarget& change : fix.changes) {
      if (changes.empty() || changes.back().first != change.advice) {
        changes.push_back({change.advice, {}});
      }
      changes.back().second.push_back(change.target);
    }
  }
  Section steps{"", {}, Shown::open, most_steps_of_a_sort};
  for (const auto& [outcome, changes] : by_outcome) {
    std::vector<std::string> clauses;
    for (const auto& [advice, targets] : changes) {
      clauses.push_back(fmt::format("on {}, {}", listed(targets, targets.size()), advice));
    }
    steps.blocks.emplace_back(next_step(as_sentence(join(clauses, "; ")) + " " + outcome));
  }
  for (const auto& sentence : hopeless) {
    steps.blocks.emplace_back(next_step(sentence));
  }
  return steps;
}

Section tolerance_steps(const FunctionReport& function) {
  const RoutineReport& routine = *function.routine;
  Section steps{"", {}, Shown::open, most_steps_of_a_sort};
  for (const OutputComparison& one : routine.comparisons) {
    const auto whose = routine.comparisons.size() > 2 ? " of " + one.label : "";
    for (const auto& [output, rtol, atol, fresh_cases] : one.tolerances) {
      steps.blocks.emplace_back(next_step(fmt::format(
          "{} compare {}{} with rtol={:g}, atol={:g}. That held on {}.",
          loses_numbers(function) ? "No tolerance covers a NaN or an infinity. Only if your inputs "
                                    "are never so extreme,"
                                  : "In a test,",
          output == "return" ? "the result" : output, whose, rtol, atol,
          fresh_cases == 0 ? "your inputs; no others were tried"
                           : counted(fresh_cases, "further run") + " with ordinary inputs")));
    }
  }
  return steps;
}

Card patch_step(const AuditPatch& patch) {
  Card step = next_step(fmt::format(
      "Change the source as below, so that it {}. In a copy with this change, {} of {} then "
      "differed{}.",
      join(patch.advice, ", and "), patch.differing == 0 ? "none" : with_commas(patch.differing),
      counted(patch.cases, "input"),
      patch.remaining.empty() ? "" : " (" + join(patch.remaining, ", ") + ")"));
  for (const auto& line : split(patch.diff, "\r\n")) {
    if (line.starts_with("@@")) {
      step.code.push_back(fmt::format("At line {}:", std::max(std::atoi(&line[4]), 1)));
    } else if (!step.code.empty() && line[0] != '\\') {
      step.code.push_back(fmt::format("{} {}", line[0], trim(line.substr(1))));
    }
  }
  return step;
}

FactList fix_facts(const AuditFix& fix) {
  FactList list{fmt::format("Between {} and {}", fix.first, fix.second)};
  const auto before = describe_share(fix.identical_before, fix.cases);
  list.facts.emplace_back(
      "Same bits",
      fmt::format("{} of {}{}", describe_share(fix.identical_after, fix.cases),
                  counted(fix.cases, "fresh input"),
                  fix.changes.empty() ? "" : ", and " + before + " before the change"));
  for (const auto& [target, add, remove, advice, old, now] : fix.changes) {
    list.facts.emplace_back("Change", fmt::format("on {}, {}", target, advice));
    if (old.mean_ulp_error && now.mean_ulp_error && old.max_ulp_error && now.max_ulp_error) {
      list.facts.emplace_back(
          "Error", fmt::format("the mean goes from {} to {} ULP and the largest from {} to {}, "
                               "over {}",
                               error_text(*old.mean_ulp_error), error_text(*now.mean_ulp_error),
                               error_text(*old.max_ulp_error), error_text(*now.max_ulp_error),
                               counted(now.judged.value_or(0), "ordinary input")));
    }
    list.facts.emplace_back(
        "Time of a call",
        old.nanoseconds && now.nanoseconds
            ? fmt::format("from {} to {}", time_text(*old.nanoseconds), time_text(*now.nanoseconds))
            : "not measured");
  }
  return list;
}

}  // namespace

Blocks next_steps_for(const Record& record, const FunctionReport& function) {
  Blocks steps;
  if (function.verdict == "data-race") {
    steps.emplace_back(next_step(
        "Make one access wait for the other, as with __syncthreads() within a block, or use an "
        "atomic operation if several threads add to one place. Then run this audit again."));
  } else if (function.verdict == "different-formula") {
    steps.emplace_back(
        next_step("Follow the example through both versions, to see which does what you meant."));
  } else if (loses_numbers(function)) {
    steps.emplace_back(
        next_step("Follow the example through the side that gives the NaN or the infinity, to the "
                  "first value that is too large, too small or wrongly negative."));
  }
  if (function.routine) {
    steps.emplace_back(tolerance_steps(function));
  }
  steps.emplace_back(flag_steps(record, function));
  std::ranges::move(same_math_steps(record, function), std::back_inserter(steps));
  for (const AuditPatch& patch : record.patches) {
    if (patch.function == function.name) {
      steps.emplace_back(patch_step(patch));
    }
  }
  return steps;
}

Section fix_section(const Record& record, const FunctionReport& function) {
  Section section{"What the changes of flags do", {}, Shown::detail};
  for (const AuditFix& fix : record.fixes) {
    if (fix.function == function.name) {
      section.blocks.emplace_back(fix_facts(fix));
    }
  }
  return section;
}

}  // namespace ulpscope::audit
