#pragma once

#include "src/commands/audit/routine/judgement.h"

namespace ulpscope::audit {

/// For a side whose version is not the first, where there is no rival.
CauseExplanation source_difference_of(const Sides& sides, const Side& side);

/// Finds why the sides differ in some outputs of one launch.
class LaunchCauses {
 public:
  /// Runs the launch again with one permission of the compilers after another switched off.
  LaunchCauses(const Setting& setting, const Trial& trial, const Results& results,
               const Judgement& judgement);

  /// Adds the causes, and notes. `place` is in the judgement's entries.
  void explain(std::size_t place, AuditWitness& witness);

  /// For each side, what turns off all the switches that changed any of its results.
  const std::vector<FlagChange>& changes() const { return changes_; }

 private:
  struct Control {
    FlagSwitch flag_switch;
    RoutineBuild* build;
    Measured results;  // With this switch off, and those before it.
  };

  void run_controls(std::size_t side);
  /// The last sum that an OpenMP directive spreads over threads, if that output has one.
  ir::Site threaded_sum(std::size_t side, std::size_t place) const;
  /// Adds the spread of that output over several numbers of threads.
  void note_thread_counts(std::size_t side, std::size_t place, AuditWitness& witness) const;
  bool explain_order(std::size_t side, std::size_t place, AuditWitness& witness);
  /// Returns false if no replay gives that side's bits.
  bool explain_side(std::size_t side, std::size_t other, std::size_t place, AuditWitness& witness);
  /// Unless it is the last resort, the two calculations must give different results as written.
  void explain_forms(std::size_t side, std::size_t place, bool is_last_resort,
                     AuditWitness& witness);
  CauseExplanation& add_cause(std::size_t side, Cause cause, const ir::Site& site,
                              const std::string& call, AuditWitness& witness) const;

  const Setting& setting_;
  const Trial& trial_;
  const Results& results_;
  const Judgement& judgement_;
  std::vector<std::vector<Control>> controls_;  // By side, like the next two.
  std::vector<FlagChange> changes_;
  std::vector<Results> reruns_;  // In other orders of the threads.
  std::vector<Results> with_thread_counts_;
};

}  // namespace ulpscope::audit
