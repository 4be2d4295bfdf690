#pragma once

#include "src/commands/audit/routine/judgement.h"

namespace ulpscope::audit {

/// Which of the user's arithmetic has run in launches that were judged.
class RoutineCoverage {
 public:
  explicit RoutineCoverage(const Setting& setting);

  /// The judgement must be complete.
  void add(const Trial& trial, const Judgement& judgement);

  /// A sentence for each kind of thing that the comparison does not cover.
  std::vector<AuditNote> notes() const;

  /// The same for just the arithmetic that other floating-point inputs might reach, if there is any
  /// that the user has not set aside.
  std::optional<AuditNote> open_branches() const;

 private:
  std::vector<AuditNote> notes_on(bool only_behind_values) const;

  const Setting& setting_;
  std::vector<std::vector<bool>> has_run_;  // By version, and by step as written.
  std::map<std::string, FileLine> kept_state_;
};

}  // namespace ulpscope::audit
