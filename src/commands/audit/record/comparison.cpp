#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_targets_in_terminal = 6;
constexpr std::size_t most_bars = 16;

/// The largest difference from the first target, and the cases that gave no result.
std::string extent_text(const AuditedTarget& one) {
  std::vector<std::string> extent;
  if (one.max_ulp_distance != 0) {
    extent.push_back(ulps_text(one.max_ulp_distance));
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
    extent.push_back(std::isinf(error) ? "NaN or infinity, unlike --spec"
                                       : ulps_text(error) + " from --spec");
  }
  return join(extent, "; ");
}

/// Inputs that crash are in no share, so a share of 0 would then mislead.
bool has_ordinary_share(const AuditedTarget& one) {
  return one.ordinary_cases != 0 &&
         (one.ordinary_beyond_tolerance != 0 || one.crashes + one.timeouts == 0);
}

std::string inputs_legend(const FunctionReport& function) {
  const bool has_ranges = std::ranges::all_of(function.parameters, [](const AuditedParameter& one) {
    return one.direction == "out" || one.range;
  });
  return fmt::format("Ordinary inputs are random{}; the rest are built to be hard.",
                     has_ranges ? " within the ranges" : ", of size 0.001 to 1000 or in --range");
}

Sheet target_sheet(const FunctionReport& function) {
  Sheet sheet{"",
              "<>>>><",
              {"Target", function.routine ? "Runs" : "Inputs", "That differ",
               fmt::format("Beyond {} ULP", function.max_ulp.value_or(0)),
               function.max_ulp ? "Ordinary ones beyond" : "Ordinary ones that differ",
               "Largest difference"}};
  sheet.most_rows = most_targets_in_terminal;
  for (const AuditedTarget& one : function.targets) {
    const bool is_first = &one == function.targets.data();
    const auto against_first = [&](const std::string& figure) { return is_first ? "-" : figure; };
    if (one.cases == 0 || (is_first && extent_text(one).empty())) {
      continue;
    }
    const bool has_share = has_ordinary_share(one);
    sheet.rows.push_back(
        {label_of(one), with_commas(one.cases), against_first(with_commas(one.differing)),
         function.max_ulp ? against_first(with_commas(one.beyond_tolerance)) : "",
         has_share
             ? against_first(describe_share(one.ordinary_beyond_tolerance, one.ordinary_cases))
             : "",
         extent_text(one)});
  }
  sheet.drop_empty_columns();
  std::vector<std::string> legend;
  if (function.searched && !function.routine) {
    legend.push_back(inputs_legend(function));
  }
  if (function.max_ulp || std::ranges::any_of(function.targets, [](const AuditedTarget& one) {
        return one.max_ulp_distance != 0 || one.spec;
      })) {
    legend.emplace_back(ulp_legend);
  }
  sheet.note = join(legend, " ");
  return sheet;
}

/// Which side of a difference in rounding is the more accurate. Empty if that is not known.
std::string accuracy_text(const RoutineReport& routine) {
  const auto widest =
      std::ranges::max_element(routine.comparisons, {}, &OutputComparison::differing);
  if (widest == routine.comparisons.end() || widest->nearer + widest->first_nearer == 0) {
    return "";
  }
  if (!routine.more_accurate) {
    return "Neither side is clearly the more accurate.";
  }
  return fmt::format("Where the results differ, {} is nearer the exact value in {} of cases.",
                     *routine.more_accurate,
                     describe_share(std::max(widest->nearer, widest->first_nearer),
                                    widest->nearer + widest->first_nearer));
}

Bar bar_of(std::string name, std::uint64_t differing, std::uint64_t all) {
  return {std::move(name),
          {static_cast<double>(all - std::min(differing, all)), static_cast<double>(differing)}};
}

/// The outputs of a routine, or else the ordinary inputs and then all.
std::vector<Bar> bars_of(const FunctionReport& function, bool is_alone) {
  std::vector<Bar> bars;
  for (std::size_t index = 1; index < function.targets.size(); ++index) {
    const AuditedTarget& one = function.targets[index];
    const auto name = (is_alone || one.function ? "" : function.name + " on ") + label_of(one);
    if (function.routine && index < function.routine->comparisons.size()) {
      const OutputComparison& outputs = function.routine->comparisons[index];
      if (outputs.values > 1) {
        bars.push_back(bar_of(name + ", outputs", outputs.differing, outputs.values));
      }
      continue;
    }
    if (has_ordinary_share(one)) {
      bars.push_back(
          bar_of(name + ", ordinary inputs", one.ordinary_beyond_tolerance, one.ordinary_cases));
    }
    if (one.cases > 1 && one.crashes + one.timeouts == 0 && (is_alone || one.ordinary_cases == 0)) {
      bars.push_back(bar_of(name + (function.searched ? ", with hard inputs" : ", your inputs"),
                            one.beyond_tolerance, one.cases));
    }
  }
  return bars;
}

}  // namespace

Section comparison_section(const FunctionReport& function) {
  Section section;
  if (function.targets.empty()) {
    return section;
  }
  const auto sheet = target_sheet(function);
  if (!sheet.rows.empty()) {
    section.title = "Compared with " + label_of(function.targets.front());
    section.blocks.emplace_back(sheet);
  }
  for (const AuditedTarget& one : function.targets) {
    if (one.max_ulp_distance >= many_ulps) {
      section.blocks.emplace_back(
          Statement{Tone::quiet,
                    fmt::format("The largest difference of {} is {} ULP.", label_of(one),
                                error_text(one.max_ulp_distance)),
                    {},
                    {},
                    Shown::detail});
    }
  }
  if (function.routine) {
    const auto accuracy = function.verdict == "rounding" ? accuracy_text(*function.routine) : "";
    section.blocks.emplace_back(Statement{
        Tone::plain, function.routine->covered + (accuracy.empty() ? "" : " ") + accuracy});
  }
  return section;
}

std::vector<Block> comparison_plot(const Record& record) {
  std::vector<Bar> bars;
  bool has_tolerance = false;
  for (const FunctionReport& function : record.functions) {
    std::ranges::move(bars_of(function, record.functions.size() == 1), std::back_inserter(bars));
    has_tolerance = has_tolerance || (function.max_ulp && !function.routine);
  }
  if (bars.empty() || bars.size() > most_bars) {
    return {};
  }
  return {share_plot("How many results agree with the first target's",
                     has_tolerance ? std::vector<std::string>{"within the tolerance", "beyond it"}
                                   : std::vector<std::string>{"the same", "different"},
                     bars)};
}

}  // namespace ulpscope::audit
