#include "src/commands/check/record/model_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "src/commands/common/findings.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope {
namespace {

struct Comparison {
  std::string model;
  std::uint64_t cases = 0;
  std::uint64_t differing = 0;
  const Result* example = nullptr;
};

std::string agreement_with_models(const Record& record) {
  std::map<std::string, Comparison> by_device;
  for (const auto& result : record.results) {
    const auto platform = lower_case(result.target.substr(0, result.target.find(':')));
    if (!result.study && platform.starts_with("cuda")) {
      auto& [model, cases, differing, example] = by_device[platform];
      if (result.model_match) {
        model = result.model_match->platform;
        cases += result.model_match->cases;
        differing += result.model_match->differing;
        example = example == nullptr && result.model_match->witness ? &result : example;
      }
    }
  }
  std::string text;
  for (const auto& [device, comparison] : by_device) {
    const auto& [model, cases, differing, example] = comparison;
    text += wrapped(
        cases == 0
            ? fmt::format("{} was not compared with a model: none covers its capability and modes.",
                          device)
        : example == nullptr
            ? fmt::format("{} agrees with its model, {}, in all {}.", device, model,
                          counted(cases, "case"))
            : fmt::format("{} differs from its model, {}, in {} of {}. For one, {} gives {}.",
                          device, model, with_commas(differing), counted(cases, "case"),
                          example->target,
                          witness_in_hex(*example, *example->model_match->witness)));
  }
  return text;
}

std::string uncertain_results(const Record& record) {
  std::uint64_t count = 0;
  std::set<std::string> ops;
  for (const auto& result : record.results) {
    if (result.uncertain) {
      count += *result.uncertain;
      ops.insert(result.op);
    }
  }
  return count == 0 ? ""
                    : wrapped(fmt::format("Left unjudged as uncertain: {} of {}, where the model "
                                          "cannot tell which product the compiler fuses.",
                                          counted(count, "modelled result"),
                                          join({ops.begin(), ops.end()}, ", ")));
}

}  // namespace

std::string capability_table(const CapabilityGrid& grid) {
  static const std::map<std::string, std::string> basis_marks{
      {"measured", "real"}, {"verified", "ver."}, {"documents", "doc."}, {"exact", "exact"}};
  Table table("<" + std::string(grid.columns.size(), '^'), 1);
  const auto add_heading = [&](const std::string& label, const auto& cell_for) {
    std::vector<std::string> row{label};
    std::ranges::transform(grid.columns, std::back_inserter(row), cell_for);
    if (std::ranges::count(row.begin() + 1, row.end(), "") < std::ssize(grid.columns)) {
      table.add(row);
    }
  };
  using Column = CapabilityGrid::Column;
  add_heading("Compute capability", [](const Column& column) { return column.first; });
  add_heading("  up to", [](const Column& column) { return column.last; });
  add_heading("  mode", [](const Column& column) { return column.mode; });
  add_heading("  basis", [](const Column& column) { return basis_marks.at(column.basis); });
  std::string section;
  for (auto [own_section, label, cells] : grid.rows) {
    if (std::exchange(section, own_section) != own_section) {
      table.add({section});
    }
    cells.insert(cells.begin(), "  " + label);
    table.add(cells);
  }
  return table.text() +
         "  x seen and documented, or available   ! not documented   . neither   blank: not "
         "tested\n"
         "  real: measured   ver.: modelled, and verified on hardware   doc.: modelled from "
         "documents\n";
}

std::string model_notes(const Record& record) {
  return agreement_with_models(record) + uncertain_results(record);
}

}  // namespace ulpscope
