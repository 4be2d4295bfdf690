#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_points_in_terminal = 5;
constexpr std::size_t most_points_on_page = 20;

Listing listing_at(const SourcePlace& place) {
  return {place.file, {{place.line, place.text, {}, place.column}}};
}

/// The flag, how the cause was shown, and how often it matters.
std::string evidence_text(const FunctionReport& function, const CauseExplanation& cause) {
  std::vector<std::string> evidence;
  if (cause.flag) {
    evidence.push_back("Flag: " + *cause.flag +
                       (cause.given_flag && !cause.flag->starts_with(*cause.given_flag)
                            ? ", through " + *cause.given_flag
                            : "") +
                       ".");
  }
  std::vector<std::string> ways;
  for (const auto& way : cause.shown_by) {
    if (way == "switch") {
      ways.push_back("a switch: " + cause.switched_off_by.value_or(""));
    } else {
      const std::map<std::string, std::string> phrases{
          {"preprocessor", "the preprocessor"},
          {"calculation", "comparing the two calculations"},
          {"order", "running the threads in other orders"}};
      ways.push_back(phrases.contains(way) ? phrases.at(way) : way);
    }
  }
  if (!ways.empty()) {
    evidence.push_back("Shown by " + join(ways, ", and by ") + ".");
  } else if (cause.switched_off_by) {
    evidence.push_back("The result changes if you " + *cause.switched_off_by +
                       ", but nothing shows which effect of that flag acted.");
  }
  if (cause.ordinary_share) {
    const char* const extent = function.max_ulp ? " beyond the tolerance" : "";
    evidence.push_back(*cause.ordinary_share == 0
                           ? fmt::format("Seen in no ordinary input{}.", extent)
                           : fmt::format("Affects about {:.2g}% of ordinary inputs{}.",
                                         std::min(100 * *cause.ordinary_share, 99.0), extent));
  }
  return join(evidence, " ");
}

Statement cause_statement(const FunctionReport& function, const CauseExplanation& cause,
                          Tone tone) {
  Statement statement{tone, cause_sentence(cause) + "."};
  if (cause.place) {
    statement.evidence.emplace_back(listing_at(*cause.place));
  }
  statement.evidence.emplace_back(Statement{Tone::plain, evidence_text(function, cause)});
  return statement;
}

std::string remark_on(const TargetResult& result) {
  std::string remark;
  if (result.ulp_error) {
    remark = std::isinf(*result.ulp_error) ? "wrong class"
                                           : "error " + error_text(*result.ulp_error) + " ULP";
  }
  return remark + (result.beyond_spec ? ", too far from --spec" : "") +
         (result.nearest == true ? "  <- nearer" : "");
}

/// Whether the value as written says anything that the targets' rows do not.
bool needs_as_written_row(const AuditWitness& witness) {
  return std::ranges::count(witness.results, witness.as_written, &TargetResult::got) == 0 ||
         std::ranges::count(witness.notes, "no-verdict", &AuditNote::kind) != 0;
}

Card result_card(const FunctionReport& function, const AuditWitness& witness) {
  const Format* format = witness.format == boolean.name ? &boolean : find_format(witness.format);
  const auto first = witness.results.empty() ? std::nullopt : witness.results.front().got;
  const auto standard = witness.exact.value_or(first.value_or(""));
  Card card{""};
  if (witness.exact) {
    card.rows.push_back({"exact", format, *witness.exact, standard});
  }
  for (const TargetResult& result : witness.results) {
    if (result.exact) {
      card.rows.push_back(
          {"exact, " + result.function.value_or(result.target), format, *result.exact, standard});
    }
  }
  if (witness.as_written && needs_as_written_row(witness)) {
    card.rows.push_back({"as written", format, *witness.as_written, standard});
  }
  const auto first_target_row = std::ssize(card.rows);
  for (const TargetResult& result : witness.results) {
    const auto name = labelled(label_of(result.function, result.target), result.origin,
                               result.uncertain.value_or(false));
    if (!result.got) {
      // A failure of the whole target is given below the table of targets.
      if (!result.failure ||
          std::ranges::count(function.targets, result.failure, &AuditedTarget::failure) == 0) {
        card.sentences.push_back(name + ": " + result.failure.value_or("no result"));
      }
      continue;
    }
    // Targets with the same bits share a row, until their names would push the values off the
    // screen.
    const auto same =
        std::find_if(card.rows.begin() + first_target_row, card.rows.end(), [&](const BitRow& row) {
          return row.bits == *result.got && row.label.size() + name.size() < 40;
        });
    if (same != card.rows.end()) {
      same->label += ", " + name;
    } else {
      card.rows.push_back({name, format, *result.got, standard, remark_on(result)});
    }
  }
  return card;
}

std::string witness_title(const FunctionReport& function, const AuditWitness& witness) {
  auto title = "At " + (witness.inputs.all.empty() ? "every call" : inputs_text(function, witness));
  if (witness.output != "return") {
    title += ", in " + witness.output;
  }
  const bool all_gave_results = std::ranges::all_of(
      witness.results, [](const TargetResult& one) { return one.got.has_value(); });
  if (!witness.is_finding && all_gave_results) {
    title += witness.differs ? ", within the tolerance" : ", the targets agree";
  }
  return title + ":";
}

Section witness_section(const FunctionReport& function, const AuditWitness& witness) {
  Section section{witness_title(function, witness), {result_card(function, witness)}};
  if (witness.as_written && !needs_as_written_row(witness)) {
    section.blocks.emplace_back(on_page_only(
        Tone::quiet, "The result as written is " + value_text(witness, *witness.as_written) + "."));
  }
  for (const CauseExplanation& cause : witness.explanations) {
    section.blocks.emplace_back(
        cause_statement(function, cause, witness.is_finding ? Tone::bad : Tone::notable));
  }
  for (const AuditNote& note : witness.notes) {
    section.blocks.emplace_back(note_statement(note));
  }
  // If there was no search, the user has just typed this point.
  section.blocks.emplace_back(Section{
      "", {Card{"", {}, {}, witness.replay}}, function.searched ? Shown::open : Shown::page_only});
  return section;
}

}  // namespace

Statement note_statement(const AuditNote& note) {
  Statement statement{Tone::notable, note.text};
  if (note.place) {
    statement.evidence.emplace_back(listing_at(*note.place));
  }
  return statement;
}

std::vector<Block> witness_blocks(const Record& record, const FunctionReport& function) {
  std::vector<const AuditWitness*> witnesses;
  std::size_t all_findings = 0;
  for (const AuditWitness& witness : record.witnesses) {
    if (witness.function == function.name) {
      witnesses.push_back(&witness);
      all_findings += witness.is_finding ? 1 : 0;
    }
  }
  const bool are_all_open = function.searched || witnesses.size() <= most_points_in_terminal;
  std::vector<Block> blocks;
  std::size_t findings = 0;
  std::size_t others = 0;
  for (const AuditWitness* witness : witnesses) {
    // Where there is no room for all, findings are preferred.
    const auto rank = witness->is_finding ? findings++ : all_findings + others++;
    auto shown = rank < most_points_on_page ? Shown::detail : Shown::unabridged;
    if (are_all_open || (witness->is_finding && rank < most_points_in_terminal)) {
      shown = Shown::open;
    }
    blocks.emplace_back(deferred("", shown, [&function, witness] {
      return std::vector<Block>{witness_section(function, *witness)};
    }));
  }
  const auto all = counted(witnesses.size(), "point");
  if (!are_all_open) {
    blocks.emplace_back(Section{
        "", {Statement{Tone::quiet, fmt::format("--detail shows all {}.", all)}}, Shown::brief});
    if (witnesses.size() > most_points_on_page) {
      blocks.emplace_back(on_page_only(Tone::quiet, fmt::format("The record has all {}.", all)));
    }
  }
  return blocks;
}

}  // namespace ulpscope::audit
