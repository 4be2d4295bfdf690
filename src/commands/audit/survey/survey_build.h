#pragma once

#include "src/commands/audit/survey/assembly.h"
#include "src/program/source/domain.h"
#include "src/targets/recipe.h"

namespace ulpscope::audit {

/// The most elements that a trial can give an array.
inline constexpr std::size_t longest_trial_array = most_array_values + 1;

/// One call. Each list has an entry for each of the declaration's parameters.
struct TrialCall {
  /// An array goes on with zeros after these, and a global with its initial values.
  std::vector<Words> values;
  std::vector<std::size_t> lengths;
};

TrialCall trial_at(const CDeclaration& declaration, const InputDomain& domain, WordSpan point);

struct TrialResult {
  enum class Ending : std::uint8_t {
    finished,
    overran,  // It touched element `index` of parameter `array`.
    trapped,  // It went beyond an array of its own.
    aborted,  // As when an assertion fails.
    crashed,
    given_up,  // It did not end, or was not run.
  };

  Ending ending = Ending::given_up;
  std::size_t array = 0;
  std::int64_t index = 0;
  std::vector<std::size_t> reached{};    // Blocks.
  std::vector<std::uint64_t> changes{};  // A digest for each parameter; 0 if it is as it was.

  bool finished() const { return ending == Ending::finished; }
  bool is_unfinished() const { return ending == Ending::given_up; }
};

/// The user's function, compiled without optimisation so that each run shows which arithmetic it
/// reached, what it wrote, and whether it stayed inside its arrays.
class SurveyBuild {
 public:
  struct Watch {
    bool starts = false;  // Catch accesses before each array, and not those after it.
    bool changes = true;
  };

  /// `recipe` is a CPU's. Throws `Error` if the function does not compile or link there.
  SurveyBuild(const UserFunction& user, const CDeclaration& declaration, const TargetRecipe& recipe,
              const OwnSource& own);

  const std::vector<std::vector<FileLine>>& blocks() const { return blocks_; }
  const std::vector<FileLine>& printing() const { return printing_; }

  /// Gives up on a trial after `patience` seconds.
  std::vector<TrialResult> run(std::span<const TrialCall> trials, Watch watch,
                               double patience) const;

  /// For each parameter, whether it is a global with any bit set when the program starts.
  std::vector<bool> set_globals() const;
  Words initial_values(std::size_t global) const;

 private:
  std::vector<TrialResult> run_once(std::span<const TrialCall> trials, Watch watch,
                                    double patience) const;
  std::size_t usual_results() const;
  KernelOutput run_cases(std::span<const TrialCall> trials, std::uint64_t mode, std::size_t results,
                         double patience) const;
  KernelOutput run_without_call(std::size_t shown, std::size_t results) const;

  std::vector<DeclaredParameter> parameters_;
  std::vector<std::vector<FileLine>> blocks_;
  std::vector<FileLine> printing_;
  bool has_statics_;
  /// Blocks that ran in one call and not in the same call again, as those that set a static do.
  mutable std::set<std::size_t> setting_up_;
  Kernel kernel_;
  std::unique_ptr<Module> module_;
};

}  // namespace ulpscope::audit
