#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/commands/check/record/pairs.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/witness_card.h"
#include "src/output/label.h"

namespace ulpscope::check {
namespace {

/// Of the operations in `area`, the one in which the pair differs most often.
std::vector<Card> example_of(const Record& record, const std::vector<const Agreement*>& parts,
                             Area area) {
  const Agreement* worst = nullptr;
  const auto share = [](const Agreement& one) {
    return static_cast<double>(different_values(one)) / static_cast<double>(one.cases);
  };
  for (const Agreement* one : parts) {
    if (one->witness && area_of(one->op, one->family) == area &&
        (worst == nullptr || share(*one) > share(*worst))) {
      worst = one;
    }
  }
  const auto result = std::ranges::find_if(record.results, [&](const Result& one) {
    return worst != nullptr &&
           std::tie(one.target, one.op, one.format, one.rounding) ==
               std::tie(worst->first, worst->op, worst->format, worst->rounding);
  });
  if (result == record.results.end()) {
    return {};
  }
  const Compiler* second = record.environment.compiler_for(worst->second);
  auto card = witness_card(
      fmt::format("{} and {} differ in {}", worst->first, worst->second, describe_subject(*result)),
      *result, *worst->witness,
      command_text(explain_words(*result, *worst->witness, {worst->first, worst->second},
                                 record.request.config)),
      target_label(worst->second, second == nullptr ? "" : second->origin));
  card.sentences = {fmt::format("They give the same bits in {} of its deliberately hard cases.",
                                describe_share(worst->identical, worst->cases))};
  return {card};
}

std::vector<std::string> subjects_in(const TargetPair& pair, Area area) {
  std::vector<std::string> subjects;
  for (const Agreement* part : pair.parts) {
    if (area_of(part->op, part->family) == area) {
      subjects.push_back(describe_subject(part->op, part->format, part->rounding));
    }
  }
  return subjects;
}

/// It counts operations, since a share of these cases would read as a program's rate of errors.
Cell agreement_cell(const TargetPair& pair, Area area) {
  const auto tried = subjects_in(pair, area).size();
  const auto differing = std::ranges::count_if(pair.parts, [&](const Agreement* part) {
    return area_of(part->op, part->family) == area && different_values(*part) > 0;
  });
  if (differing == 0) {
    return {tried == 0 ? "" : "same", Tone::good};
  }
  Cell cell(fmt::format("{} of {} differ", differing, tried), Tone::notable);
  cell.cards = [record = pair.run->record, parts = pair.parts, area] {
    return example_of(*record, parts, area);
  };
  return cell;
}

Sheet agreement_sheet(const std::vector<TargetPair>& pairs) {
  Sheet sheet{
      "",
      "<^^^^",
      {"Pair", "Basic arithmetic", "Formulas", "Math functions", "Conversions, comparisons"}};
  sheet.short_header = {"", "arithmetic", "formulas", "functions", "conversions"};
  for (const TargetPair& pair : pairs) {
    auto& row = sheet.rows.emplace_back(1, pair.label());
    for (const Area area : all_areas) {
      row.push_back(agreement_cell(pair, area));
    }
  }
  sheet.drop_empty_columns();
  return sheet;
}

/// Only the pairs that ran the fullest set of operations, so that the bars can be compared.
std::vector<Block> share_plots(const std::vector<TargetPair>& pairs) {
  std::vector<Block> plots;
  for (const Area area : {Area::formulas, Area::functions}) {
    const auto fullest = std::ranges::max_element(
        pairs, {}, [&](const TargetPair& pair) { return subjects_in(pair, area).size(); });
    std::vector<Bar> bars;
    for (const TargetPair& pair : pairs) {
      const auto total = pair.total_in(area);
      if (total.cases > 0 && subjects_in(pair, area) == subjects_in(*fullest, area)) {
        bars.push_back({pair.label(), {}});
        for (const auto count : {total.identical + total.equal_in_value, total.first_nearer,
                                 total.second_nearer, total.neither_nearer}) {
          bars.back().counts.push_back(static_cast<double>(count));
        }
      }
    }
    if (!bars.empty()) {
      auto plot =
          share_plot("Hard cases with the same value, in " + name_of(area),
                     {"same value", "first nearer", "second nearer", "neither nearer"}, bars);
      plot.caption =
          "Every pair ran the same cases. They are built to be hard, so these shares say nothing "
          "about an ordinary program. Nearer means nearer to the exact value.";
      plots.emplace_back(std::move(plot));
    }
  }
  return plots;
}

Sheet agreement_by_operation(const CheckRuns& runs) {
  Sheet sheet{"Each operation in which they differ, as shares of its deliberately hard cases",
              "<>>>>",
              {"Operation", "Same bits", "Same value", "First nearer", "Second nearer"}};
  for (const auto& run : runs) {
    for (const Agreement& one : run.record->agreement) {
      if (one.identical < one.cases) {
        sheet.head(TargetPair{&run, one.first, one.second}.label());
        sheet.rows.push_back({describe_subject(one.op, one.format, one.rounding),
                              describe_share(one.identical, one.cases),
                              describe_share(one.identical + one.equal_in_value, one.cases),
                              describe_share(one.first_nearer, one.cases),
                              describe_share(one.second_nearer, one.cases)});
      }
    }
  }
  return sheet;
}

std::vector<TargetPair> pairs_in_all(const CheckRuns& runs) {
  std::vector<TargetPair> pairs;
  for (const auto& run : runs) {
    std::ranges::move(pairs_in(run), std::back_inserter(pairs));
  }
  return pairs;
}

}  // namespace

Section agreement_section(const CheckRuns& runs) {
  auto pairs = pairs_in_all(runs);
  auto all = agreement_sheet(pairs);
  all.note =
      "Each cell counts operations, with each format apart. A value is the same if at most the "
      "sign "
      "of a zero or the bits of a NaN differ.";
  std::erase_if(pairs, [](const TargetPair& pair) {
    return !pair.is_main && !pair.second.ends_with(":strict");
  });
  const auto plots = [runs] {
    const auto again = pairs_in_all(runs);
    return again.empty() ? std::vector<Block>{} : share_plots(again);
  };
  return {"Operations side by side",
          {Section{"", {agreement_sheet(pairs)}, Shown::brief}, Section{"", {all}, Shown::detail},
           deferred("", Shown::page_only, plots), deferred("", Shown::unabridged, [runs] {
             return std::vector<Block>{agreement_by_operation(runs)};
           })}};
}

}  // namespace ulpscope::check
