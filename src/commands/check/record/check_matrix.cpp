#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "src/commands/check/record/behaviour_matrix.h"
#include "src/commands/check/record/check_sections.h"
#include "src/commands/check/record/result_table.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// One witness for each particular behaviour: what is not documented first, and then the common
/// formats.
std::vector<Card> cards_for(const Record& record, const BehaviourCell& cell) {
  std::vector<Card> cards;
  std::set<std::pair<std::string, bool>> shown;
  for (const int rank : {0, 1, 2}) {
    for (const auto& [result, deviation] : cell.seen) {
      for (const Variant& variant : deviation->variants) {
        const int its_rank = variant.undocumented > 0                             ? 0
                             : result->format == "f32" || result->format == "f64" ? 1
                                                                                  : 2;
        if (its_rank == rank && shown.emplace(variant.name, rank == 0).second) {
          cards.push_back(variant_card(record, *result, variant));
        }
      }
    }
  }
  std::vector<std::string> subjects;
  for (const auto& [result, deviation] : cell.seen) {
    if (const auto subject = describe_subject(*result);
        std::ranges::count(subjects, subject) == 0) {
      subjects.push_back(subject);
    }
  }
  if (subjects.size() > 1) {
    cards.push_back(
        {"Seen in " + counted(subjects.size(), "operation"), {listed(subjects, 24) + "."}});
  }
  return cards;
}

}  // namespace

Cell mark_cell(char mark, const std::string& title) {
  Cell cell(mark == '.'   ? "·"
            : mark == ' ' ? ""
                          : std::string(1, mark),
            mark == '!'   ? Tone::bad
            : mark == 'x' ? Tone::notable
                          : Tone::quiet);
  cell.meaning = title + (mark == '!'   ? ": not documented"
                          : mark == 'x' ? ": documented"
                          : mark == '.' ? ": not seen"
                                        : ": not tested");

  return cell;
}

Card variant_card(const Record& record, const Result& result, const Variant& variant) {
  const CauseFacts* facts = find_cause(variant.name);
  auto witness = variant.witness;
  if (facts != nullptr && facts->kind == Kind::integer_conversion) {
    witness.expected = witness.got;  // No result is the right one.
  }
  auto card = witness_card(
      fmt::format("{}: {}", label_of(result), facts != nullptr ? facts->description : variant.name),
      result, witness, replay_command(record, result, witness),
      result.family == "pattern" || result.family == "matrix" ? "as written" : "correct");
  card.sentences.push_back(fmt::format("{} of {} of {}. {}", with_commas(variant.count),
                                       counted(result.cases, "case"), describe_subject(result),
                                       describe_standing(variant)));
  return card;
}

Section matrix_section(const CheckRuns& runs) {
  std::vector<std::pair<const Compiler*, const Run<Record>*>> targets;
  for (const auto& run : runs) {
    for (const Compiler& compiler : run.record->environment.compilers) {
      if (std::ranges::any_of(run.record->results, [&](const Result& one) {
            return one.target == compiler.target && !one.study;
          })) {
        targets.emplace_back(&compiler, &run);
      }
    }
  }
  std::ranges::stable_sort(targets, comes_before,
                           [](const auto& target) -> const Compiler& { return *target.first; });

  const auto titles = behaviour_titles();
  Sheet sheet{"", "<" + std::string(titles.size(), '^') + ">>", {"Target"}};
  sheet.header.insert(sheet.header.end(), titles.begin(), titles.end());
  sheet.header.insert(sheet.header.end(), {"Wrong, basic", "Wrong, library"});
  for (const auto& [compiler, run] : targets) {
    const auto row = behaviours_of(*run->record, *compiler);
    sheet.head(target_label(row.heading, "", run->name));
    auto& cells = sheet.rows.emplace_back(1, target_label(compiler->target, compiler->origin));
    for (std::size_t column = 0; column < titles.size(); ++column) {
      cells.push_back(mark_cell(row.cells[column].mark, titles[column]));
      cells.back().cards = cards_for(*run->record, row.cells[column]);
    }
    cells.insert(cells.end(), {row.wrong_basic, row.wrong_library});
  }
  sheet.note =
      "x seen and documented; ! seen and not documented; · not seen; blank: not tested. Wrong: not "
      "correctly rounded to nearest, as a share of these deliberately hard cases.";
  return targets.empty() ? Section{} : Section{"What each target does", {sheet}};
}

}  // namespace ulpscope
