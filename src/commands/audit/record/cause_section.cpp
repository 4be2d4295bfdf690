#include <fmt/core.h>

#include <algorithm>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/verdict.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_causes_in_terminal = 4;

/// A cause under one flag, on all the targets that have it.
struct ShownCause {
  CauseExplanation cause;
  bool is_alone;  // Its witness has no other cause on those targets.
};

/// One behaviour at one line, which each compiler's own flag may allow.
struct CauseAtLine {
  std::vector<ShownCause> by_flag;
  bool is_finding = false;
};

std::vector<CauseAtLine> causes_by_line(const Record& record, const FunctionReport& function) {
  const auto identity = [](const CauseExplanation& one) {
    return std::tuple(one.description, one.call, one.place ? one.place->file : "",
                      one.place ? one.place->line : 0);
  };
  std::vector<CauseAtLine> all;
  for (const AuditWitness& witness : record.witnesses) {
    if (witness.function != function.name) {
      continue;
    }
    for (const CauseExplanation& cause : witness.explanations) {
      const auto known = std::ranges::find(all, identity(cause), [&](const CauseAtLine& one) {
        return identity(one.by_flag.front().cause);
      });
      CauseAtLine& group = known == all.end() ? all.emplace_back() : *known;
      group.is_finding = group.is_finding || witness.is_finding;
      const auto same = std::ranges::find(group.by_flag, cause.flag,
                                          [](const ShownCause& one) { return one.cause.flag; });
      if (same != group.by_flag.end()) {
        std::ranges::for_each(cause.targets,
                              [&](const auto& one) { add_once(same->cause.targets, one); });
        continue;
      }
      const auto rivals = std::ranges::count_if(witness.explanations, [&](const auto& other) {
        return std::ranges::find_first_of(other.targets, cause.targets) != other.targets.end();
      });
      group.by_flag.push_back({cause, rivals == 1});
    }
  }
  return all;
}

bool is_shown_by(const CauseExplanation& cause, std::string_view way) {
  return std::ranges::count(cause.shown_by, way) != 0;
}

/// The most telling of the experiments that showed the cause. Empty if none ran the code.
std::string experiment_text(const ShownCause& shown) {
  const CauseExplanation& cause = shown.cause;
  if (!is_shown_by(cause, "replay")) {
    return is_shown_by(cause, "switch")
               ? "it goes away if you " + cause.switched_off_by.value_or("")
               : "";
  }
  return cause.variant == "contraction" && shown.is_alone
             ? "fusing this multiply and add reproduces the result exactly"
             : "redoing the calculation step by step confirms it";
}

std::string blame_text(const ShownCause& shown) {
  const CauseExplanation& cause = shown.cause;
  if (cause.shown_by.empty() && cause.switched_off_by) {
    return fmt::format("The result changes if you {}, but nothing shows which effect of {} acted.",
                       *cause.switched_off_by, cause.flag.value_or("that flag"));
  }
  if (!cause.flag) {
    return is_shown_by(cause, "switch") ? as_sentence(experiment_text(shown)) : "";
  }
  std::string source;
  if (cause.given_flag && !cause.flag->starts_with(*cause.given_flag)) {
    source = fmt::format(" (part of {})", *cause.given_flag);
  } else if (cause.flag == "--fmad=true") {
    source = " (CUDA's default)";
  }
  const auto experiment = experiment_text(shown);
  return fmt::format("{}{} causes this{}.", *cause.flag, source,
                     experiment.empty() ? "" : ": " + experiment);
}

/// Inputs that crash are in no share, so a share of 0 then says nothing.
std::string reach_text(const FunctionReport& function, const CauseExplanation& cause) {
  const bool has_crash = std::ranges::any_of(
      function.targets, [](const AuditedTarget& one) { return one.crashes + one.timeouts != 0; });
  if (!cause.ordinary_share || (*cause.ordinary_share == 0 && has_crash)) {
    return "";
  }
  const char* const extent = function.max_ulp ? " beyond the tolerance" : "";
  return *cause.ordinary_share == 0
             ? fmt::format("It changed no ordinary input{}.", extent)
             : fmt::format("It changes about {:.2g}% of ordinary inputs{}.",
                           std::min(100 * *cause.ordinary_share, 99.0), extent);
}

/// What `blame_text` leaves out.
std::vector<std::string> further_evidence(const ShownCause& shown) {
  const CauseExplanation& cause = shown.cause;
  std::vector<std::string> sentences;
  if (is_shown_by(cause, "replay") && blame_text(shown).empty()) {
    sentences.push_back(as_sentence(experiment_text(shown)));
  }
  if (is_shown_by(cause, "replay") && is_shown_by(cause, "switch")) {
    sentences.push_back("It goes away if you " + cause.switched_off_by.value_or("") + ".");
  }
  for (const auto& [way, sentence] :
       {std::pair{"preprocessor", "The preprocessor's output shows this."},
        {"calculation", "Comparing the two calculations shows this."},
        {"order", "Running the threads in other orders shows this."}}) {
    if (is_shown_by(cause, way)) {
      sentences.emplace_back(sentence);
    }
  }
  if (cause.kind != "unexplained" && !cause.clause.empty() && cause.standard != "undefined") {
    sentences.push_back(fmt::format("IEEE 754 {} {} it.", cause.clause,
                                    cause.standard == "permitted" ? "permits" : "forbids"));
  }
  return sentences;
}

Statement cause_statement(const FunctionReport& function, const CauseAtLine& group,
                          bool has_others) {
  CauseExplanation whole = group.by_flag.front().cause;
  std::vector<std::string> blames;
  std::vector<std::string> reaches;
  std::vector<std::string> details;
  for (const ShownCause& one : group.by_flag) {
    std::ranges::for_each(one.cause.targets,
                          [&](const auto& target) { add_once(whole.targets, target); });
    add_once(blames, blame_text(one));
    std::ranges::for_each(further_evidence(one),
                          [&](const auto& text) { add_once(details, text); });
    add_once(reaches, reach_text(function, one.cause));
  }
  // For a single cause, the verdict and the table of targets give the share.
  if (has_others && reaches.size() == 1 && !reaches.front().empty()) {
    blames.back() += (blames.back().empty() ? "" : " ") + reaches.front();
  } else {
    std::erase(reaches, "");
    details.insert(details.begin(), reaches.begin(), reaches.end());
  }
  const bool is_wrong = group.is_finding && function.verdict != "rounding";
  Statement statement{is_wrong ? Tone::bad : Tone::notable, cause_sentence(whole)};
  if (whole.place) {
    statement.evidence.emplace_back(listing_at(*whole.place));
  }
  for (const auto& blame : blames) {
    statement.evidence.emplace_back(Statement{Tone::plain, blame});
  }
  statement.evidence.emplace_back(
      Statement{Tone::quiet, join(details, " "), {}, {}, Shown::detail});
  return statement;
}

}  // namespace

Section cause_section(const Record& record, const FunctionReport& function) {
  Section section{"Why the results differ", {}, Shown::open, most_causes_in_terminal};
  // Two sources differ in many harmless ways, and nothing shows which of them loses the number.
  if (loses_numbers(function) && function.targets.front().function) {
    section.title = "Where the two calculate differently, which may be harmless";
    section.shown = Shown::detail;
  }
  const auto groups = causes_by_line(record, function);
  for (const CauseAtLine& group : groups) {
    section.blocks.emplace_back(cause_statement(function, group, groups.size() > 1));
  }
  return section;
}

}  // namespace ulpscope::audit
