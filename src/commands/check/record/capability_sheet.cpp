#include <algorithm>
#include <map>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/sections.h"
#include "src/judge/causes.h"

namespace ulpscope::check {
namespace {

std::vector<Card> best_witness(const Record& record, const std::string& target,
                               const std::string& behaviour) {
  std::vector<DeviationExample> examples;
  for (const Result& result : record.results) {
    for (const Deviation& deviation : result.deviations) {
      for (const Variant& variant : deviation.variants) {
        if (result.target == target && variant.name == behaviour) {
          examples.push_back({&result, &variant});
        }
      }
    }
  }
  if (examples.empty()) {
    return {};
  }
  return {std::ranges::min(examples, {}, &DeviationExample::rank).card(record)};
}

/// `label` names a behaviour, or else something that a GPU may have, such as a format.
Cell capability_cell(const std::string& label, const std::string& mark) {
  if (const CauseFacts* facts = find_cause(label)) {
    return mark_cell(mark.empty() ? ' ' : mark.front(), std::string(facts->description));
  }
  Cell cell = mark_cell(mark.empty() ? ' ' : mark.front(), label);
  cell.tone = mark == "x" ? Tone::good : Tone::quiet;
  if (!mark.empty()) {
    cell.meaning = label + (mark == "x" ? ": available" : ": not available");
  }
  return cell;
}

}  // namespace

Sheet capability_sheet(const CapabilityGrid& grid, const Record* record) {
  static const std::map<std::string, std::string> basis_marks{
      {"measured", "real"}, {"verified", "tested"}, {"documents", "paper"}};
  Sheet sheet{"", "<" + std::string(grid.columns.size(), '^'), {"Compute capability"}};
  sheet.rows = {{"up to"}, {"mode"}, {"basis"}};
  for (const auto& column : grid.columns) {
    const auto mark = basis_marks.find(column.basis);
    sheet.header.push_back(column.first);
    sheet.rows[0].emplace_back(column.last, Tone::quiet);
    sheet.rows[1].emplace_back(column.mode, Tone::quiet);
    sheet.rows[2].emplace_back(mark == basis_marks.end() ? column.basis : mark->second,
                               Tone::quiet);
  }
  std::erase_if(sheet.rows, [](const std::vector<Cell>& row) {
    return std::all_of(row.begin() + 1, row.end(),
                       [](const Cell& cell) { return cell.text.empty(); });
  });
  for (const CapabilityGrid::Row& marks : grid.rows) {
    sheet.head(marks.section);
    auto& row = sheet.rows.emplace_back(1, marks.label);
    for (std::size_t column = 0; column < std::min(marks.cells.size(), grid.columns.size());
         ++column) {
      row.push_back(capability_cell(marks.label, marks.cells[column]));
      if (record != nullptr) {
        row.back().cards = [record, target = grid.columns[column].target, label = marks.label] {
          return best_witness(*record, target, label);
        };
      }
    }
  }
  sheet.note = std::string(marks_note) +
               " The basis is a real GPU, a model tested against one, or a model made on paper, "
               "from documents.";
  return sheet;
}

}  // namespace ulpscope::check
