#pragma once

#include <string>
#include <vector>

#include "src/commands/check/record/record.h"
#include "src/targets/recipe.h"
#include "support/add_once.h"
#include "support/progress.h"

namespace ulpscope::check {

/// As `recipe_for`, but also for cuBLAS, whose word for the strict mode is "pedantic".
TargetRecipe study_recipe_for(const std::string& text, const NamedRecipes& named);

/// What the studies of one run share. Each adds its results to `record`.
class StudyRun {
 public:
  StudyRun(Record& into, unsigned thread_count, Progress& shown)
      : record(into), threads(thread_count), progress(shown) {}

  Record& record;
  unsigned threads;
  Progress& progress;

  const Request& request() const { return record.request; }
  StudyRequest options() const { return record.request.study.value_or(StudyRequest{}); }
  std::uint64_t seed() const { return record.environment.seed; }

  /// The targets that the user named, without repeats, or else `by_default`.
  std::vector<TargetRecipe> targets(const std::vector<std::string>& by_default) const;

  /// The target could not do what was asked of it.
  void skip(const std::string& target, const std::string& reason) {
    add_once(record.skipped, {target, reason});
  }

  /// The study is not for this target, which counts as a skip unless it ran something else.
  void pass_over(const std::string& target, const std::string& reason);
  void skip_idle_targets();

 private:
  std::vector<Skipped> passed_over_;
};

}  // namespace ulpscope::check
