#include "src/commands/check/record/behaviour_matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/commands/common/findings.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

struct Column {
  const char* upper;
  const char* lower;
  const char* title;
  const char* kinds;
  const char* shown_by;  // The families and operations that can show it; empty for all.
};

constexpr const char* scalar = "arithmetic sign selection integral conversion pattern library";

constexpr std::array columns{
    Column{"flush", "to 0", "Flush to zero", "flushed-input flushed-result", ""},
    Column{"fused", "a*b+c", "Fused a*b+c", "contraction", "mul_add mul_sub_mul matrix"},
    Column{"wider", "steps", "Wider steps", "excess-precision", "arithmetic pattern matrix"},
    Column{"re-", "order", "Order changed", "reassociation order-dependent",
           "add_sub two_sum matrix"},
    Column{"ap-", "prox", "Approx. result", "reciprocal approximation",
           "div sqrt rcp div_const library intrinsic"},
    Column{"inf,", "NaN", "Infinity, NaN", "finite-math class-change", ""},
    Column{"sign", "of 0", "Sign of zero", "signed-zero", scalar},
    Column{"NaN", "bits", "NaN bits", "nan-payload", scalar},
    Column{"ten-", "sor", "Tensor cores", "narrowed-operands truncated-accumulation", "matrix"},
    Column{"mode,", "flags", "Mode, flags", "missing-rounding-mode missing-flags",
           "arithmetic comparison integral conversion"},
    Column{"", "?", "Cause unknown", "unexplained", ""},
};

using Results = std::vector<const Result*>;

BehaviourCell cell_for(const Column& column, const Results& results) {
  const auto kinds = split(column.kinds);
  const auto shown_by = split(column.shown_by);
  const auto has = [](const auto& names, const std::string& name) {
    return std::ranges::count(names, name) != 0;
  };
  BehaviourCell cell;
  for (const Result* result : results) {
    for (const auto& deviation : result->deviations) {
      if (has(kinds, deviation.kind)) {
        cell.mark = deviation.documented && cell.mark != '!' ? 'x' : '!';
        cell.seen.emplace_back(result, &deviation);
      }
    }
    const bool could_show =
        shown_by.empty() || has(shown_by, result->family) || has(shown_by, result->op);
    if (cell.mark == ' ' && could_show && result->cases > 0) {
      cell.mark = '.';
    }
  }
  return cell;
}

std::string share_misrounded(const Results& results, const char* families) {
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

std::string heading(const Compiler& compiler, const Environment& environment) {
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
  return fmt::format("GPU, compute capability {}{}: {}; {}", compiler.capability,
                     compiler.origin != "modelled"     ? ""
                     : compiler.evidence == "hardware" ? " (modelled, and verified on hardware)"
                                                       : " (modelled from documents)",
                     compiler.device, compiler.version);
}

}  // namespace

std::vector<std::string> behaviour_titles() {
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &Column::title);
  return titles;
}

BehaviourRow behaviours_of(const Record& record, const Compiler& compiler) {
  Results results;
  for (const auto& result : record.results) {
    // An intrinsic is approximate by request, whatever the mode.
    if (result.target == compiler.target && !result.study &&
        (result.family != "intrinsic" || !record.request.ops.empty() ||
         !findings_in(result, record.request).empty())) {
      results.push_back(&result);
    }
  }
  BehaviourRow row{heading(compiler, record.environment)};
  for (const auto& column : columns) {
    row.cells.push_back(cell_for(column, results));
  }
  row.wrong_basic =
      share_misrounded(results, "arithmetic sign selection comparison integral conversion");
  row.wrong_library = share_misrounded(results, "library");
  return row;
}

std::string behaviour_matrix(const Record& record) {
  Table table("<" + std::string(columns.size(), '^') + ">>", 1);
  std::vector<std::string> upper{""};
  std::vector<std::string> lower{""};
  for (const auto& column : columns) {
    upper.emplace_back(column.upper);
    lower.emplace_back(column.lower);
  }
  upper.insert(upper.end(), {" wrong", "wrong"});
  lower.insert(lower.end(), {"basic", "  libm"});
  table.add(upper);
  table.add(lower);

  std::string last_heading;
  for (const auto& compiler : record.environment.compilers) {
    const auto [title, cells, wrong_basic, wrong_library] = behaviours_of(record, compiler);
    if (title != last_heading) {
      table.add({last_heading = title});
    }
    std::vector<std::string> row{"  " + compiler.target};
    for (const auto& cell : cells) {
      row.emplace_back(1, cell.mark);
    }
    row.insert(row.end(), {wrong_basic, wrong_library});
    table.add(row);
  }
  return table.text() +
         "  x documented   ! not documented   . not seen   blank: not tested   ?: unexplained\n"
         "  wrong: not correctly rounded to nearest, as a share of these deliberately hard cases\n";
}

}  // namespace ulpscope
