#include <algorithm>
#include <map>

#include "src/commands/check/record/check_sections.h"
#include "src/judge/causes.h"

namespace ulpscope {
namespace {

/// The first witness of a behaviour on the column's first target, in binary32 if there is one.
std::vector<Card> witness_for(const Record& record, const std::string& target,
                              const std::string& behaviour) {
  std::multimap<int, std::pair<const Result*, const Variant*>> by_rank;
  for (const Result& result : record.results) {
    for (const Deviation& deviation : result.deviations) {
      for (const Variant& variant : deviation.variants) {
        if (result.target == target && variant.name == behaviour) {
          by_rank.emplace(variant.undocumented > 0 ? 0
                          : result.format == "f32" ? 1
                                                   : 2,
                          std::pair(&result, &variant));
        }
      }
    }
  }
  return by_rank.empty() ? std::vector<Card>{}
                         : std::vector{variant_card(record, *by_rank.begin()->second.first,
                                                    *by_rank.begin()->second.second)};
}

}  // namespace

Sheet capability_sheet(
    const CapabilityGrid& grid,
    const std::function<std::vector<Card>(const std::string&, const std::string&)>& cards_for) {
  Sheet sheet{"", "<" + std::string(grid.columns.size(), '^'), {"Compute capability"}};
  sheet.rows.push_back({"Basis"});
  for (const auto& column : grid.columns) {
    sheet.header.push_back(column.first + (column.last.empty() ? "" : " to " + column.last) +
                           (column.mode.empty() ? "" : " " + column.mode));
    sheet.rows.back().emplace_back(column.basis == "verified"    ? "ver."
                                   : column.basis == "documents" ? "doc."
                                                                 : column.basis,
                                   Tone::quiet);
  }
  for (const auto& [section, label, marks] : grid.rows) {
    sheet.head(section);
    auto& row = sheet.rows.emplace_back(1, label);
    const CauseFacts* facts = find_cause(label);
    for (std::size_t column = 0; column < std::min(marks.size(), grid.columns.size()); ++column) {
      const char mark = marks[column].empty() ? ' ' : marks[column].front();
      row.push_back(facts != nullptr ? mark_cell(mark, std::string(facts->description))
                    : mark == 'x'    ? Cell("yes", Tone::good)
                                     : Cell(mark == '.' ? "no" : "", Tone::quiet));
      if (cards_for) {
        row.back().cards = cards_for(label, grid.columns[column].target);
      }
    }
  }
  sheet.note =
      "x seen and documented; ! seen and not documented; · not seen; blank: not tested. ver.: "
      "modelled, and "
      "verified on hardware. doc.: modelled from documents.";
  return sheet;
}

Section capability_section(const CheckRuns& runs) {
  Section section{"Behaviour by compute capability"};
  for (const auto& run : runs) {
    if (const auto grid = capability_grid(*run.record)) {
      auto sheet =
          capability_sheet(*grid, [&](const std::string& label, const std::string& target) {
            return witness_for(*run.record, target, label);
          });
      sheet.title = run.name;
      section.blocks.emplace_back(std::move(sheet));
    }
  }
  return section;
}

}  // namespace ulpscope
