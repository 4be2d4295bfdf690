#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/commands/check/record/sections.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/witness_card.h"
#include "src/output/label.h"

namespace ulpscope::check {
namespace {

void accumulate(Agreement& total, const Agreement& part) {
  total.cases += part.cases;
  total.identical += part.identical;
  total.equal_in_value += part.equal_in_value;
  total.first_nearer += part.first_nearer;
  total.second_nearer += part.second_nearer;
  total.neither_nearer += part.neither_nearer;
}

std::vector<Agreement> totals_by_pair(const std::vector<Agreement>& parts) {
  std::vector<Agreement> totals;
  for (const auto& part : parts) {
    const auto total = std::ranges::find(totals, part.second, &Agreement::second);
    if (total == totals.end()) {
      totals.push_back(part);
    } else {
      accumulate(*total, part);
    }
  }
  return totals;
}

std::string origin_of(const Record& record, const std::string& target) {
  const Compiler* found = record.environment.compiler_for(target);
  return found == nullptr ? "" : found->origin;
}

/// Of the functions that differ, the one that does so most often.
std::vector<Card> example_of(const Record& record, const Agreement& pair, bool of_library) {
  const Agreement* worst = nullptr;
  const auto share = [](const Agreement& one) {
    return static_cast<double>(one.first_nearer + one.second_nearer) /
           static_cast<double>(one.cases);
  };
  for (const Agreement& one : record.agreement) {
    if (one.second == pair.second && one.witness && (one.family == "library") == of_library &&
        (one.format == "f32" || one.format == "f64") &&
        (worst == nullptr || share(one) > share(*worst))) {
      worst = &one;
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
  auto card = witness_card(
      fmt::format("{} and {} differ in {}", pair.first, pair.second, describe_subject(*result)),
      *result, *worst->witness,
      command_text(explain_words(*result, *worst->witness, {pair.first, pair.second},
                                 record.request.config)),
      target_label(pair.second, origin_of(record, pair.second)));
  card.sentences = {fmt::format("They give the same bits in {} of its cases.",
                                describe_share(worst->identical, worst->cases))};
  return {card};
}

Cell agreement_cell(const Record& record, const Agreement& pair, bool of_library) {
  std::uint64_t cases = 0;
  std::uint64_t same = 0;
  for (const Agreement& one : record.agreement) {
    if (one.second == pair.second && (one.family == "library") == of_library) {
      cases += one.cases;
      same += one.identical + one.equal_in_value;
    }
  }
  Cell cell(cases == 0 ? "" : describe_share(same, cases));
  cell.cards = [&record, pair, of_library] { return example_of(record, pair, of_library); };
  return cell;
}

std::pair<std::string, std::string> labels_of(const Run<Record>& run, const Agreement& pair) {
  return {target_label(pair.first, origin_of(*run.record, pair.first)),
          target_label(pair.second, origin_of(*run.record, pair.second), run.name)};
}

Sheet agreement_by_operation(const CheckRuns& runs) {
  Sheet sheet{
      "Each operation in which they differ",
      "<<>>>>",
      {"First | second", "Operation", "Same bits", "Same value", "First nearer", "Second nearer"}};
  for (const auto& run : runs) {
    for (const Agreement& one : run.record->agreement) {
      if (one.identical < one.cases) {
        const auto [first, second] = labels_of(run, one);
        sheet.rows.push_back({first + " | " + second,
                              describe_subject(one.op, one.format, one.rounding),
                              describe_share(one.identical, one.cases),
                              describe_share(one.identical + one.equal_in_value, one.cases),
                              describe_share(one.first_nearer, one.cases),
                              describe_share(one.second_nearer, one.cases)});
      }
    }
  }
  return sheet;
}

}  // namespace

std::string agreement_sentence(const Run<Record>& run) {
  const Record& record = *run.record;
  if (record.agreement.empty()) {
    return "";
  }
  const auto pair = totals_by_pair(record.agreement).front();
  const auto [first, second] = labels_of(run, pair);
  return fmt::format(
      "On these deliberately hard cases, {0} and {1} give the same bits in {2}. In {3}, {0} is "
      "nearer the true value, and in {4}, {1} is.",
      first, second, describe_share(pair.identical, pair.cases),
      describe_share(pair.first_nearer, pair.cases),
      describe_share(pair.second_nearer, pair.cases));
}

Section agreement_section(const CheckRuns& runs) {
  std::vector<Bar> bars;
  Sheet sheet{
      "", "<>>>>", {"First | second", "Same bits", "Same value", "First nearer", "Second nearer"}};
  sheet.short_header = {"", "same bits", "same value", "first nearer", "second nearer"};
  Sheet by_family{"", "<>>", {"First | second", "Same value, operators", "Same value, library"}};
  for (const auto& run : runs) {
    for (const Agreement& pair : totals_by_pair(run.record->agreement)) {
      const auto [first, second] = labels_of(run, pair);
      Bar bar{first + " and " + second, {}};
      for (const auto count : {pair.identical, pair.equal_in_value, pair.first_nearer,
                               pair.second_nearer, pair.neither_nearer}) {
        bar.counts.push_back(static_cast<double>(count));
      }
      bars.push_back(bar);
      sheet.rows.push_back({first + " | " + second, describe_share(pair.identical, pair.cases),
                            describe_share(pair.identical + pair.equal_in_value, pair.cases),
                            describe_share(pair.first_nearer, pair.cases),
                            describe_share(pair.second_nearer, pair.cases)});
      by_family.rows.push_back({first + " | " + second, agreement_cell(*run.record, pair, false),
                                agreement_cell(*run.record, pair, true)});
    }
  }
  if (bars.empty()) {
    return {};
  }
  by_family.drop_empty_columns();
  const auto make_plot = [bars] {
    auto plot = share_plot(
        "Cases with the same bits",
        {"same bits", "same value", "first nearer", "second nearer", "neither nearer"}, bars);
    plot.caption =
        "Same value: only a NaN's bits or a zero's sign differ. Nearer: to the value in real "
        "arithmetic.";
    return std::vector<Block>{plot};
  };
  return {"Side by side",
          {deferred("", Shown::page_only, make_plot), sheet,
           Section{"", {by_family}, runs.size() > 1 ? Shown::open : Shown::detail},
           deferred("", Shown::unabridged,
                    [runs] { return std::vector<Block>{agreement_by_operation(runs)}; })}};
}

}  // namespace ulpscope::check
