#pragma once

#include "src/commands/audit/survey/exploration.h"

namespace ulpscope::audit {

/// A part of the function that the comparison says nothing about.
struct Omission {
  enum class Kind : std::uint8_t {
    unreached,      // No input ran this arithmetic.
    outside_range,  // Only inputs outside the user's ranges ran it.
    not_followed,   // It is not known which of its lines ran.
    opaque_global,
    printed,
    kept_state,  // A later call can depend on what this one leaves there.
  };

  Kind kind;
  FileLine place;
  std::string detail{};  // Why it was not followed, or the global's name.
};

/// Learns by trial runs what the declaration does not say: how long the arrays are, what is
/// written, and which inputs run all of the arithmetic.
class FunctionSurvey {
 public:
  enum class Integers : std::uint8_t { usual, large };

  /// Sets the function's shape, domain and points. Throws `Error` if it cannot be given inputs.
  FunctionSurvey(AuditedFunction& function, const std::vector<TargetRecipe>& targets,
                 unsigned threads, Integers integers);

  /// Sets the `covering_points` of the function, which is now complete.
  std::vector<Omission> finish(std::uint64_t seed);

 private:
  void compile(const std::vector<TargetRecipe>& targets, unsigned threads);
  void choose_globals();
  std::vector<TrialCall> first_trials() const;
  double find_patience() const;
  void find_set_up_flags(double patience);
  void try_realistic_points();
  void take_given_points();
  void guess_lengths();
  bool has_run_elsewhere(const Exploration::Block& block) const;

  AuditedFunction& function_;
  SurveyBuilds builds_;
  std::vector<OwnSource> sources_;  // Of each build.
  std::optional<Exploration> exploration_;
  std::vector<Omission> omissions_;
};

}  // namespace ulpscope::audit
