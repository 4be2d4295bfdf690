#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/sections.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

struct Column {
  const char* title;  // The terminal breaks it at the newline.
  const char* kinds;
  const char* shown_by;  // The families and operations that can show it; empty for all.
};

constexpr const char* scalar = "arithmetic sign selection integral conversion pattern library";

/// What changes the numbers of ordinary programs.
constexpr std::array main_columns{
    Column{"flushes\nto zero", "flushed-input flushed-result", ""},
    Column{"fuses\na*b+c", "contraction", "mul_add mul_sub_mul matrix"},
    Column{"extra\nprecision", "excess-precision", "arithmetic pattern matrix"},
    Column{"regroups\nterms", "reassociation order-dependent", "add_sub two_sum matrix"},
    Column{"fast\nestimates", "reciprocal approximation",
           "div sqrt rcp div_const library intrinsic"},
    Column{"ignores\nNaN, inf", "finite-math", scalar},
    Column{"narrows\noperands", "narrowed-operands truncated-accumulation", "matrix"},
    Column{"inexact\nlibrary", "math-library", "library remainder fmod"},
};

constexpr std::array special_columns{
    Column{"sign\nof zero", "signed-zero", scalar},
    Column{"bits of\na NaN", "nan-payload", scalar},
    Column{"wrongly NaN\nor infinite", "class-change", ""},
    Column{"out of an\ninteger's range", "integer-conversion", "conversion"},
    Column{"rounding\nmodes", "missing-rounding-mode", "arithmetic"},
    Column{"exception\nflags", "missing-flags", "arithmetic comparison integral conversion"},
};

std::string one_line(const char* title) { return join(split(title), " "); }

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

Cell behaviour_cell(const Record& record, const Column& column, bool is_main,
                    const std::vector<const Result*>& results) {
  const auto kinds = split(column.kinds);
  const auto shown_by = split(column.shown_by);
  const auto has = [](const auto& names, const std::string& name) {
    return std::ranges::count(names, name) != 0;
  };
  char mark = ' ';
  std::vector<DeviationExample> examples;
  for (const Result* result : results) {
    const bool counts = !is_main || is_usual(record.request, *result);
    for (const auto& deviation : result->deviations) {
      if (has(kinds, deviation.kind) && (counts || !deviation.documented)) {
        mark = deviation.documented && mark != '!' ? 'x' : '!';
        for (const Variant& variant : deviation.variants) {
          examples.push_back({result, &variant});
        }
      }
    }
    if (mark == ' ' && counts && result->cases > 0 &&
        (shown_by.empty() || has(shown_by, result->family) || has(shown_by, result->op))) {
      mark = '.';
    }
  }
  auto cell = mark_cell(mark, one_line(column.title));
  cell.tone = !is_main && mark == 'x' ? Tone::plain : cell.tone;
  cell.cards = [&record, examples] { return cards_for(record, examples); };
  return cell;
}

/// Marks the findings that no main column has: another deviation, a failure or a broken limit.
Cell other_findings_cell(const Record& record, const std::vector<const Result*>& results) {
  std::vector<Card> cards;
  for (const Result* result : results) {
    auto rest = *result;
    std::erase_if(rest.deviations, [](const Deviation& deviation) {
      return std::ranges::any_of(main_columns, [&](const Column& column) {
        return std::ranges::count(split(column.kinds), deviation.kind) != 0;
      });
    });
    for (const auto& finding : findings_in(rest, record.request)) {
      cards.push_back({describe_subject(*result), {as_sentence(finding)}});
    }
  }
  auto cell = cards.empty() ? Cell("") : mark_cell('!', "something else");
  cell.cards = [cards] { return cards; };
  return cell;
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
  if (compiler.origin == "modelled") {
    return fmt::format("Model of a GPU with compute capability {}, {}; {}", compiler.capability,
                       compiler.evidence == "hardware" ? "verified on hardware" : "from documents",
                       compiler.version);
  }
  return fmt::format("GPU: {}, compute capability {}; {}", compiler.device, compiler.capability,
                     compiler.version);
}

struct MatrixRow {
  const Run<Record>* run;
  const Compiler* compiler;
  std::vector<const Result*> results{};
};

std::vector<MatrixRow> matrix_rows(const CheckRuns& runs) {
  std::vector<MatrixRow> rows;
  for (const auto& run : runs) {
    for (const Compiler& compiler : run.record->environment.compilers) {
      MatrixRow row{&run, &compiler};
      for (const Result& result : run.record->results) {
        if (result.target == compiler.target && !result.study) {
          row.results.push_back(&result);
        }
      }
      if (!row.results.empty()) {
        rows.push_back(std::move(row));
      }
    }
  }
  std::ranges::stable_sort(rows, comes_before,
                           [](const MatrixRow& row) -> const Compiler& { return *row.compiler; });
  return rows;
}

/// A target that the user did not ask for, and that is of interest to few.
bool waits_for_detail(const MatrixRow& row) {
  const Record& record = *row.run->record;
  const bool only_narrows = record.request.targets.empty() && record.request.ops.empty() &&
                            std::ranges::all_of(row.results, [](const Result* result) {
                              return result->family == "matrix";
                            });
  return (only_narrows || is_museum_piece(record, *row.compiler)) &&
         std::ranges::all_of(row.results, [&](const Result* result) {
           return findings_in(*result, record.request).empty();
         });
}

Sheet matrix_sheet(const std::vector<MatrixRow>& rows, std::span<const Column> columns) {
  const bool is_main = columns.data() == main_columns.data();
  Sheet sheet{"", "<", {"Target"}};
  sheet.short_header = {""};
  const auto add_column = [&](const char* title) {
    sheet.alignments += '^';
    sheet.header.push_back(one_line(title));
    sheet.short_header.emplace_back(title);
  };
  for (const Column& column : columns) {
    add_column(column.title);
  }
  add_column("something\nelse");
  for (const auto& [run, compiler, results] : rows) {
    sheet.head(target_label(hardware_heading(*compiler, run->record->environment), "", run->name));
    auto& cells = sheet.rows.emplace_back(1, labelled(compiler->target, compiler->origin));
    for (const Column& column : columns) {
      cells.push_back(behaviour_cell(*run->record, column, is_main, results));
    }
    cells.push_back(is_main ? other_findings_cell(*run->record, results) : Cell(""));
  }
  sheet.drop_empty_columns();
  return sheet;
}

/// Leaves out what no target does, if the table would otherwise be too wide.
void drop_unseen_columns(Sheet& sheet) {
  constexpr std::size_t most_columns = 8;
  for (auto column = sheet.alignments.size(); column-- > 1;) {
    if (sheet.alignments.size() > most_columns &&
        std::ranges::all_of(sheet.rows, [&](const std::vector<Cell>& row) {
          return column >= row.size() || row[column].tone == Tone::quiet;
        })) {
      sheet.drop_column(column);
    }
  }
}

}  // namespace

Section matrix_section(const CheckRuns& runs) {
  auto rows = matrix_rows(runs);
  auto all = matrix_sheet(rows, main_columns);
  all.note = marks_note;
  if (std::ranges::all_of(runs, [](const auto& run) {
        return run.record->request.formats.empty() && run.record->request.vectors.empty();
      })) {
    all.note += " Apart from findings, this is for float and double.";
  }
  std::erase_if(rows, waits_for_detail);
  auto brief = matrix_sheet(rows, main_columns);
  drop_unseen_columns(brief);
  brief.note = marks_note;
  Section section{"How each target computes",
                  {Section{"", {brief}, Shown::brief}, Section{"", {all}, Shown::detail}}};
  section.is_picture = true;
  return section;
}

Section special_case_section(const CheckRuns& runs) {
  auto sheet = matrix_sheet(matrix_rows(runs), special_columns);
  sheet.note =
      "Few programs meet these, and most of them C leaves open. The table covers every format.";
  return {"Special cases in which a target has its own ways", {sheet}, Shown::folded};
}

}  // namespace ulpscope::check
