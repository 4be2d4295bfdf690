#pragma once

#include "src/commands/bisect/code/assembly.h"
#include "src/commands/bisect/runs/search.h"
#include "src/commands/bisect/runs/trials.h"

namespace ulpscope::bisect {

/// A file or the link that was shown to change the output, ready for further experiments.
class Suspect {
 public:
  /// `context` has the variant's version of the others without which it has no effect.
  Suspect(Trials& its_trials, const OutputComparer& its_comparer, std::optional<std::size_t> unit,
          Mix context);

  Trials& trials;
  const OutputComparer& comparer;

  bool acts_alone() const { return context_.objects.empty() && context_.link == baseline; }
  bool is_link() const { return !unit_; }
  std::size_t unit_index() const { return *unit_; }
  const Unit& unit() const { return trials.project().units()[*unit_]; }

  /// With the suspect as one of the builds has it.
  Outcome outcome(Side side, const Conditions& conditions = {}) const;
  /// The same, with other flags.
  Outcome outcome(Side side, const FlagChange& change) const;
  /// With an object of these bytes in its place.
  Outcome outcome_of(const std::string& object) const;

  /// Whether that differs from the baseline's by more than the limits.
  bool is_changed(const Outcome& other) const;

  /// A search among so many of its functions or lines.
  Search search_within(std::size_t count, std::function<bool(const Items&)> matters) const;

  /// The assembly, with its lines, under these further flags.
  std::string assembly(Side side, const Words& flags) const;

 private:
  Mix mix_for(Side side) const;

  std::optional<std::size_t> unit_;
  Mix context_;
};

/// What the search for causes leaves to the later steps.
struct Remedy {
  /// Makes the variant's command give the baseline's output. Empty if only the baseline's does.
  std::optional<FlagChange> change{};
  std::optional<Side> fuses{};  // The side that has these, where they are causes.
  std::optional<Side> calls_vector_math{};
  bool is_in_its_code = true;  // Else no flag of this file can help, and no function is to blame.
};

/// Fills in the causes and the flags.
Remedy find_causes(const Suspect& suspect, Culprit& culprit);

/// Adds the lines at which contraction or vector math changes the output, under their functions.
/// Returns whether those lines account for all of the difference.
bool find_lines(const Suspect& suspect, const Remedy& remedy, Culprit& culprit);

/// Adds the functions that change the output, or a note that says why they cannot be told apart.
void find_functions(const Suspect& suspect, Culprit& culprit);

/// The entry for a function, which is made with its audit command if it is new.
CulpritFunction& entry_for(const Suspect& suspect, const FunctionInSource& function,
                           Culprit& culprit);

}  // namespace ulpscope::bisect
