#include "src/commands/audit/repeatability.h"

#include <algorithm>

#include "src/commands/audit/builds/gap.h"
#include "src/commands/audit/search/drawing.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::audit {

void require_repeatable(const AuditedFunction& function, Build& build) {
  constexpr double patience = 0.01;
  if (!build.recipe().is_cpu()) {
    return;
  }
  const CDeclaration& declaration = function.shape.declaration;
  Build* other = &build;
  // What the first call leaves behind shows only in a process that began with another input.
  if (declaration.has_statics) {
    other = &build.control({{"-DULPSCOPE_SECOND_PROCESS"}});
    other->run(draw_points(function.domain, Style::ordinary, 2, 0, 1), patience);
  }
  const auto points = function.given.empty()
                          ? draw_points(function.domain, Style::ordinary, 1, 0, 8)
                          : only(function.points.front());
  if (std::ranges::none_of(Pair{function, {&build, other}}.gaps(points, patience),
                           [](const Gap& gap) { return gap && gap.kind != Gap::Kind::ending; })) {
    return;
  }
  std::vector<std::string> names;
  for (const auto& [name, place] : declaration.opaque_globals) {
    names.push_back(name);
  }
  throw Error(
      "{} gives two results for the same input, so targets cannot be compared. It keeps state{}, "
      "or "
      "reads memory that is not set; pass the state as a parameter, or make it a global",
      build.name(), names.empty() ? "" : ", perhaps in " + join(names, " or "));
}

}  // namespace ulpscope::audit
