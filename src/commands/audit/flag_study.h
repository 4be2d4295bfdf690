#pragma once

#include "src/commands/audit/record/record.h"
#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

/// Each compiler at each level with each single flag, and first of all the build that the others
/// are compared with. A GPU has no levels, and flags of its own.
std::vector<TargetRecipe> study_recipes(const std::vector<TargetRecipe>& compilers,
                                        const Request& request);

struct TimedBuild {
  std::vector<double> times{};  // Of a few runs, the least first. Empty if it was not timed.
  int risks = 0;                // How many departures from IEEE 754 its flags permit.
  bool is_cpu = true;
};

/// The index of the build to call fastest. Any whose best time is within a tenth of the quickest
/// build's median ties with that, and a tie goes to the fewest risks and then to the first.
std::optional<std::size_t> fastest_of(std::span<const TimedBuild> builds);

/// `builds` have all opened, and the first has compiled.
FlagStudy study_flags(const AuditedFunction& function, std::span<Build* const> builds,
                      const SearchResult& search, const AuditPlan& plan, Progress& progress);

}  // namespace ulpscope::audit
