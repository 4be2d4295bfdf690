#include <fmt/core.h>

#include "src/commands/audit/record/sections.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {

std::vector<Block> routine_blocks(const FunctionReport& function) {
  std::vector<Block> blocks{Statement{Tone::plain, function.routine->covered}};
  for (const RoutineFinding& finding : function.routine->findings) {
    Statement statement{Tone::bad, finding.text};
    for (const SourcePlace& place : finding.places) {
      statement.evidence.emplace_back(Listing{place.file, {{place.line, place.text}}});
    }
    blocks.emplace_back(std::move(statement));
  }
  return blocks;
}

Section tolerance_facts(const RoutineReport& routine) {
  Section section;
  for (const OutputComparison& one : routine.comparisons) {
    FactList list{fmt::format("To accept the differences between {} and {} in a test:",
                              routine.comparisons.front().label, one.label)};
    for (const auto& [output, rtol, atol, fresh_cases] : one.tolerances) {
      list.facts.emplace_back(
          output, fmt::format("rtol={:g}, atol={:g}, which held on {}", rtol, atol,
                              fresh_cases == 0
                                  ? "your inputs; no others were tried"
                                  : counted(fresh_cases, "run") + " with fresh, ordinary inputs"));
    }
    if (!list.facts.empty()) {
      section.blocks.emplace_back(std::move(list));
    }
  }
  return section;
}

}  // namespace ulpscope::audit
