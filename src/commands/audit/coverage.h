#pragma once

#include "src/commands/audit/function_builds.h"
#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

/// Says in a function's report how much a search compared, and keeps what it did not compare from
/// ending in a pass.
class Coverage {
 public:
  /// `report` already has what the survey left out.
  Coverage(const FunctionBuilds& builds, FunctionReport& report, Record& record);

  /// Throws `Error` with the reason, unless there were cases or the run was interrupted.
  void require_cases(bool has_cases, const std::optional<Words>& unfinished) const;

  /// Adds each target's counts. Throws `Error` if nothing ran.
  void summarise(const SearchResult& search);

  void note_what_was_left_out(const SearchResult& search);

  /// Makes a shortfall of each thing left out, unless there is a finding, which stands whatever
  /// else was left out. In a suite of benchmarks, the function's verdict says it instead.
  void forbid_a_pass_with_gaps(bool is_of_suite);

 private:
  /// The inputs of a point, and the line at which the reference gave up on it.
  std::pair<std::string, std::optional<SourcePlace>> where(WordSpan point) const;
  AuditNote unfinished_note(WordSpan point) const;
  void leave_out(const std::string& what);

  const FunctionBuilds& builds_;
  const BuildSet& working_;
  const AuditedFunction& function_;
  FunctionReport& report_;
  Record& record_;
  std::vector<std::string> left_out_;  // What was asked for and not compared.
};

}  // namespace ulpscope::audit
