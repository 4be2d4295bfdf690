#pragma once

#include "src/commands/audit/causes/build_set.h"
#include "src/commands/audit/function_audit.h"

namespace ulpscope::audit {

/// One function compiled for each target of its job.
class FunctionBuilds {
 public:
  /// Adds each target to the record's environment or to its skipped targets. Throws `Error` if
  /// too few builds work for a comparison.
  FunctionBuilds(const FunctionJob& job, const AuditedFunction& function, Record& record,
                 Progress& progress);

  const BuildSet& working() const { return working_; }
  /// Those that opened and did not compile.
  const std::vector<Build*>& failed() const { return failed_; }
  Build& first_on_cpu() const;

  /// Throws the failure of the first build that has one, or else `otherwise`.
  [[noreturn]] void throw_first_failure(const char* otherwise) const;

 private:
  std::vector<std::unique_ptr<Build>> builds_;
  BuildSet working_;
  std::vector<Build*> failed_;
};

/// Adds the build to the skipped targets, with its failure as the reason.
void skip_build(const Build& build, bool is_shortfall, Record& record);

}  // namespace ulpscope::audit
