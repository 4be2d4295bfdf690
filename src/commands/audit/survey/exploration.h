#pragma once

#include <set>

#include "src/commands/audit/builds/audited_function.h"
#include "src/commands/audit/search/drawing.h"
#include "src/commands/audit/survey/survey_build.h"

namespace ulpscope::audit {

/// A build for each version of the source that the targets compile. The first target's comes first.
using SurveyBuilds = std::vector<std::unique_ptr<SurveyBuild>>;

/// How many inputs to try, and for how long, while some arithmetic has not run.
struct Effort {
  std::size_t inputs;
  double seconds;
};

/// One choice of the integers' ranges, the arrays' lengths that go with it, and the arithmetic that
/// its inputs reach.
class Exploration {
 public:
  using Block = std::pair<std::size_t, std::size_t>;  // A build, and one of its blocks.

  Exploration(const SurveyBuilds& builds, FunctionShape shape, double patience);

  /// Finds the lengths that the user left out, keeps the integers that serve as indices within
  /// their arrays, and takes whatever is seen to be written as an output. Throws `Error` if the
  /// function still goes beyond an array.
  void settle(Effort effort);

  /// Runs points that the search will also run, and leaves the domain as it is.
  void try_points(const Points& points);
  /// Settles again if one of the user's own points writes something new or needs a longer array.
  /// Returns whether it did, and throws if the point goes beyond an array that cannot grow.
  bool adapt_to(const std::vector<Words>& points);

  /// Marks the parameters that were seen to be read and to be written.
  void find_directions();

  FunctionShape& shape() { return shape_; }
  const InputDomain& domain() const { return domain_; }
  const std::set<Block>& unreached() const { return unreached_; }
  /// False if the blocks that have not run only move or compare values.
  bool misses_arithmetic() const;
  /// Whether it gives results in time with the named integer at `value`, also where the others are
  /// at their highest. An assertion may refuse some of these inputs, but not all.
  bool finishes_with(const std::string& name = "", double value = 0) const;
  /// Each of these points was the first to reach some arithmetic.
  const std::vector<Words>& covering_points() const { return covering_; }

 private:
  struct Overrun {
    Words point;
    TrialResult result;
  };

  /// What some points showed besides the arithmetic that they reached.
  struct Observations {
    explicit Observations(std::size_t words) : out_of_bounds{words}, inside{words} {}

    bool has_new_output = false;
    std::optional<Overrun> overrun;
    Points out_of_bounds;  // These left an array, even a local one.
    Points inside;         // These finished.
  };

  void lay_out();
  Observations explore(Effort effort);
  void run(const Points& points, double patience, Observations& observations);
  void take(std::size_t build, WordSpan point, const TrialResult& result,
            Observations& observations);
  bool lengthens(const Observations& observations);
  bool narrows_integers(const Observations& observations);
  bool depends_on(std::size_t parameter, std::vector<TrialCall> trials) const;
  Error error_for(const Overrun& overrun) const;

  const SurveyBuilds* builds_;
  FunctionShape shape_;
  double patience_;
  InputDomain domain_;
  std::vector<std::size_t> open_arrays_;  // Those whose length the user left out.
  std::vector<TrialCall>
      longest_trials_;  // Each went beyond the lengths that were found before it.
  std::vector<bool> is_written_;
  std::set<Block> unreached_;
  std::vector<Words> covering_;
};

}  // namespace ulpscope::audit
