#include "src/commands/audit/function_notes.h"

#include <algorithm>

#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/search/drawing.h"
#include "src/output/phrases.h"
#include "src/program/replay/trace_reading.h"
#include "support/text.h"

namespace ulpscope::audit {

void add_notes(const AuditedFunction& function, FunctionReport& report) {
  if (!function.program) {
    report.notes.push_back(
        {"no-reference",
         fmt::format("The builds are compared, but there are no {}source lines and no inputs aimed "
                     "at the code's branches, and causes are found only by changing flags. The "
                     "rest needs clang to read the source: {}",
                     function.spec ? "" : "exact values, no ", function.why_no_program),
         {}});
    return;
  }
  constexpr std::size_t samples = 24;
  constexpr std::uint64_t instruction_budget = 500'000;
  auto points =
      draw_points(function.domain, Style::ordinary, 1, 0, function.points.empty() ? samples : 0);
  std::for_each_n(function.points.begin(), std::min(function.points.size(), samples),
                  [&](const Words& point) { points.add(point); });
  const auto add = [&](const AuditNote& note) {
    if (std::ranges::count(report.notes, note.kind, &AuditNote::kind) == 0) {
      report.notes.push_back(note);
    }
  };
  std::uint64_t spent = 0;
  for (std::size_t index = 0; index < points.count && spent < instruction_budget; ++index) {
    const ReplayTrace trace = function.replay(points[index]);
    spent += trace.run.instructions;
    if (auto lines = lines_of(function, trace); lines.size() > report.source.size()) {
      report.source = std::move(lines);
    }
    if (const auto& stop = trace.run.stop; stop && function.points.empty()) {
      add(note_of(function, *stop));
    }
    if (const auto site = function.spec ? std::nullopt : relies_on_rounding(trace)) {
      add({"relies-on-rounding",
           "This code seems to rely on rounding, as a compensated sum does. Its value in exact "
           "arithmetic may not be the one intended, which --spec can state.",
           place_of(function, *site)});
    }
    if (trace.run.from_bits && !function.spec) {
      add({"relies-on-bits",
           "This code makes a number from the bits of another. The exact value takes that number "
           "as it comes; --spec can state the one intended.",
           place_of(function, *trace.run.from_bits)});
    }
  }
}

void add_second_search(const FunctionReport& larger, FunctionReport& report) {
  std::vector<std::string> ranges;
  for (const auto& one : larger.parameters) {
    const auto usual = std::ranges::find(report.parameters, one.name, &AuditedParameter::name);
    if (one.range && usual != report.parameters.end() && usual->range != one.range) {
      ranges.push_back(one.name + " in " + *one.range);
    }
  }
  const auto cases =
      larger.study ? larger.study->builds.front().comparison.cases : larger.targets.front().cases;
  if (ranges.empty()) {
    report.notes.push_back({"larger-integers",
                            "Larger integers were not tried, since with them the function leaves "
                            "its arrays, fails or takes too long.",
                            {}});
  } else {
    report.notes.push_back(
        {"larger-integers",
         fmt::format("A further {} had larger integers, {}, and showed nothing new.",
                     counted(cases, "input"), join(ranges, ", ")),
         {}});
  }
}

}  // namespace ulpscope::audit
