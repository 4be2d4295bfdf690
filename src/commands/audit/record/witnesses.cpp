#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_own_points_in_terminal = 2;
constexpr std::size_t most_points_on_page = 20;
constexpr std::size_t longest_inputs = 160;

std::string error_remark(const AuditWitness& witness, const TargetResult& result) {
  if (!result.ulp_error) {
    return "";
  }
  if (!std::isinf(*result.ulp_error)) {
    return "error " + ulps_text(*result.ulp_error);
  }
  const auto value = value_text(witness, *result.got);
  if (value.ends_with("NaN")) {
    return "should not be NaN";
  }
  return value.ends_with("inf") ? "should not be this infinity" : "should not be a finite number";
}

std::string remark_on(const AuditWitness& witness, const TargetResult& result) {
  return error_remark(witness, result) + (result.beyond_spec ? ", too far from --spec" : "") +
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
    const auto name = label_of(
        result.function, labelled(result.target, result.origin, result.uncertain.value_or(false)));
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
      card.rows.push_back({name, format, *result.got, standard, remark_on(witness, result)});
    }
  }
  return card;
}

std::string witness_title(const FunctionReport& function, const AuditWitness& witness) {
  auto inputs = witness.inputs.all.empty() ? "every call" : inputs_text(function, witness);
  if (const auto cut = inputs.rfind(", ", longest_inputs);
      inputs.size() > longest_inputs && cut != std::string::npos) {
    inputs.replace(cut, std::string::npos, " ...");
  }
  auto title = fmt::format("{}{} at {}", function.searched ? "For example, " : "",
                           witness.output == "return" ? "the result" : witness.output, inputs);
  if (!function.searched && witness.output == "return") {
    title.front() = 'T';
  }
  const bool all_gave_results = std::ranges::all_of(
      witness.results, [](const TargetResult& one) { return one.got.has_value(); });
  if (!witness.is_finding && all_gave_results) {
    title += witness.differs ? ", which is within the tolerance" : ", where the targets agree";
  }
  return title;
}

Section witness_section(const FunctionReport& function, const AuditWitness& witness) {
  Section section{witness_title(function, witness), {result_card(function, witness)}};
  const auto add_detail = [&](const std::string& text) {
    section.blocks.emplace_back(Statement{Tone::quiet, text, {}, {}, Shown::detail});
  };
  if (witness.as_written && !needs_as_written_row(witness)) {
    section.blocks.emplace_back(on_page_only(
        Tone::quiet, "The result as written is " + value_text(witness, *witness.as_written) + "."));
  }
  if (section.title.find(" ...") != std::string::npos) {
    add_detail("All the inputs: " + inputs_text(function, witness) + ".");
  }
  if (!witness.explanations.empty()) {
    add_detail("Here the difference " + origin_text(witness.explanations) + ".");
  }
  for (const AuditNote& note : witness.notes) {
    Statement statement = note_statement(note);
    statement.shown = note.kind == "writer" ? Shown::detail : Shown::open;
    section.blocks.emplace_back(std::move(statement));
  }
  // Without a search the user has just typed this point, and without --at this very command.
  auto shown = function.searched ? Shown::open : Shown::page_only;
  if (function.searched && (witness.replay.size() > longest_command ||
                            witness.replay.find(" --at") == std::string::npos)) {
    shown = Shown::detail;
  }
  section.blocks.emplace_back(Section{"", {Card{"", {}, {}, witness.replay}}, shown});
  return section;
}

}  // namespace

Listing listing_at(const SourcePlace& place) {
  return {place.file, {{place.line, place.text, {}, place.column}}};
}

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
  const std::size_t most_open = function.searched ? 1 : most_own_points_in_terminal;
  std::vector<Block> blocks;
  std::size_t findings = 0;
  std::size_t others = 0;
  for (const AuditWitness* witness : witnesses) {
    // Where there is no room for all, findings are preferred.
    const auto rank = witness->is_finding ? findings++ : all_findings + others++;
    auto shown = rank < most_points_on_page ? Shown::detail : Shown::unabridged;
    if (rank < most_open) {
      shown = Shown::open;
    }
    blocks.emplace_back(deferred("", shown, [&function, witness] {
      return std::vector<Block>{witness_section(function, *witness)};
    }));
  }
  const auto all = counted(witnesses.size(), "input");
  if (!function.searched && witnesses.size() > most_open) {
    blocks.emplace_back(Section{
        "", {Statement{Tone::quiet, fmt::format("--detail shows all {}.", all)}}, Shown::brief});
  }
  if (witnesses.size() > most_points_on_page) {
    blocks.emplace_back(on_page_only(Tone::quiet, fmt::format("The record has all {}.", all)));
  }
  return blocks;
}

}  // namespace ulpscope::audit
