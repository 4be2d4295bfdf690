#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/sections.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

struct Column {
  const char* short_title;
  const char* title;
  const char* kinds;
  const char* shown_by;  // The families and operations that can show it; empty for all.
};

constexpr const char* scalar = "arithmetic sign selection integral conversion pattern library";

constexpr std::array behaviour_table{
    Column{"flush\nto 0", "Flush to zero", "flushed-input flushed-result", ""},
    Column{"fused\na*b+c", "Fused a*b+c", "contraction", "mul_add mul_sub_mul matrix"},
    Column{"wider\nsteps", "Wider steps", "excess-precision", "arithmetic pattern matrix"},
    Column{"re-\norder", "Order changed", "reassociation order-dependent",
           "add_sub two_sum matrix"},
    Column{"ap-\nprox", "Approx. result", "reciprocal approximation",
           "div sqrt rcp div_const library intrinsic"},
    Column{"inf,\nNaN", "Infinity, NaN", "finite-math class-change", ""},
    Column{"sign\nof 0", "Sign of zero", "signed-zero", scalar},
    Column{"NaN\nbits", "NaN bits", "nan-payload", scalar},
    Column{"ten-\nsor", "Tensor cores", "narrowed-operands truncated-accumulation", "matrix"},
    Column{"mode,\nflags", "Mode, flags", "missing-rounding-mode missing-flags",
           "arithmetic comparison integral conversion"},
    Column{"?", "Cause unknown (?)", "unexplained", ""},
};

/// One witness for each particular behaviour.
std::vector<Card> cards_for(const Record& record, std::vector<DeviationExample> examples) {
  std::vector<std::string> subjects;
  for (const auto& example : examples) {
    add_once(subjects, describe_subject(*example.result));
  }
  std::ranges::stable_sort(examples, {}, &DeviationExample::rank);
  std::vector<Card> cards;
  std::set<std::pair<std::string, bool>> shown;
  for (const auto& example : examples) {
    if (shown.emplace(example.variant->name, example.variant->undocumented > 0).second) {
      cards.push_back(example.card(record));
    }
  }
  if (subjects.size() > 1) {
    cards.push_back(
        {"Seen in " + counted(subjects.size(), "operation"), {listed(subjects, 24) + "."}});
  }
  return cards;
}

Cell behaviour_cell(const Record& record, const Column& column,
                    const std::vector<const Result*>& results) {
  const auto kinds = split(column.kinds);
  const auto shown_by = split(column.shown_by);
  const auto has = [](const auto& names, const std::string& name) {
    return std::ranges::count(names, name) != 0;
  };
  char mark = ' ';
  std::vector<DeviationExample> examples;
  for (const Result* result : results) {
    for (const auto& deviation : result->deviations) {
      if (has(kinds, deviation.kind)) {
        mark = deviation.documented && mark != '!' ? 'x' : '!';
        for (const Variant& variant : deviation.variants) {
          examples.push_back({result, &variant});
        }
      }
    }
    if (mark == ' ' && result->cases > 0 &&
        (shown_by.empty() || has(shown_by, result->family) || has(shown_by, result->op))) {
      mark = '.';
    }
  }
  auto cell = mark_cell(mark, column.title);
  cell.cards = [&record, examples] { return cards_for(record, examples); };
  return cell;
}

std::string share_misrounded(const std::vector<const Result*>& results, const char* families) {
  const auto names = split(families);
  std::uint64_t cases = 0;
  std::uint64_t misrounded = 0;
  for (const Result* result : results) {
    if (result->rounding == "nearest" && std::ranges::count(names, result->family) != 0) {
      cases += result->cases;
      misrounded += result->misrounded;
    }
  }
  return cases == 0 ? "" : describe_share(misrounded, cases);
}

std::string hardware_heading(const Compiler& compiler, const Environment& environment) {
  if (compiler.origin == "exact") {
    return "Reference: " + compiler.device;
  }
  if (compiler.capability.empty() && !compiler.driver.empty()) {
    return fmt::format("{}: {}; driver {}", compiler.version, compiler.device, compiler.driver);
  }
  if (compiler.capability.empty()) {
    return fmt::format("CPU: {}; {}; {}", compiler.device, compiler.version,
                       compiler.libm.value_or(environment.libm));
  }
  std::string basis;
  if (compiler.origin == "modelled") {
    basis = compiler.evidence == "hardware" ? " (modelled, and verified on hardware)"
                                            : " (modelled from documents)";
  }
  return fmt::format("GPU, compute capability {}{}: {}; {}", compiler.capability, basis,
                     compiler.device, compiler.version);
}

std::vector<Cell> behaviour_row(const Record& record, const Compiler& compiler) {
  std::vector<const Result*> results;
  for (const auto& result : record.results) {
    // An intrinsic is approximate by request, whatever the mode.
    if (result.target == compiler.target && !result.study &&
        (result.family != "intrinsic" || !record.request.ops.empty() ||
         !findings_in(result, record.request).empty())) {
      results.push_back(&result);
    }
  }
  std::vector<Cell> row{labelled(compiler.target, compiler.origin)};
  for (const Column& column : behaviour_table) {
    row.push_back(behaviour_cell(record, column, results));
  }
  row.emplace_back(
      share_misrounded(results, "arithmetic sign selection comparison integral conversion"));
  row.emplace_back(share_misrounded(results, "library"));
  return row;
}

}  // namespace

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

  Sheet sheet{"", "<" + std::string(behaviour_table.size(), '^') + ">>", {"Target"}};
  sheet.short_header = {""};
  for (const Column& column : behaviour_table) {
    sheet.header.emplace_back(column.title);
    sheet.short_header.emplace_back(column.short_title);
  }
  sheet.header.insert(sheet.header.end(), {"Wrong, basic", "Wrong, library"});
  sheet.short_header.insert(sheet.short_header.end(), {" wrong\nbasic", " wrong\nlibm"});
  for (const auto& [compiler, run] : targets) {
    sheet.head(target_label(hardware_heading(*compiler, run->record->environment), "", run->name));
    sheet.rows.push_back(behaviour_row(*run->record, *compiler));
  }
  sheet.note =
      "x seen and documented; ! seen and not documented; . not seen; blank: not tested; ? "
      "unexplained. "
      "Wrong: not correctly rounded to nearest, as a share of these deliberately hard cases.";
  return {"Behaviours", {sheet}};
}

}  // namespace ulpscope::check
