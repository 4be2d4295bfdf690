#pragma once

#include <set>

#include "src/commands/audit/causes/reason.h"

namespace ulpscope::audit {

/// What two builds' macros make of the source behind one output at one point.
struct SourceComparison {
  /// What each side compiles. They are one function unless the arithmetic behind the output
  /// differs, or the reference cannot read one side's lines; that side then has no program.
  std::array<const AuditedFunction*, 2> functions{};
  std::optional<Reason> reason{};                 // If that arithmetic differs.
  bool changes_result = false;                    // Even when each side is computed as written.
  std::array<std::set<ir::Site>, 2> own_sites{};  // Of steps that the other side does not have.
};

SourceComparison compare_sources(const AuditedFunction& function,
                                 const std::array<Build*, 2>& builds, WordSpan point,
                                 std::size_t output);

}  // namespace ulpscope::audit
